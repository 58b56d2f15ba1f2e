from pathlib import Path

import pytest
from workspace import Workspace


@pytest.fixture
def project(tmp_path: Path) -> Workspace:
    return Workspace(tmp_path)
