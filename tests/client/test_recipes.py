"""The client drops every hook of a settings file that it dislikes, and says nothing."""

import json
import shutil

import pytest
from workspace import CHECKOUT, Workspace, bash, write

RECIPES = sorted(path.parent.name for path in CHECKOUT.glob("recipes/*/settings.json"))


def test_there_are_recipes() -> None:
    assert "protect" in RECIPES


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_loads(project: Workspace, name: str) -> None:
    shutil.copytree(CHECKOUT / "recipes" / name, project.root / ".claude")
    settings = json.loads(project.text(".claude/settings.json"))
    witness = {"hooks": [{"type": "command", "command": "echo the settings loaded"}]}
    settings["hooks"].setdefault("SessionStart", []).append(witness)
    project.file(".claude/settings.json", json.dumps(settings))
    project.commit("chore: paste a recipe")

    chat = project.claude(write("notes.txt", "text\n"), bash("git status"))
    assert "the settings loaded" in chat.model_saw()
    assert [result["is_error"] for result in chat.tool_results()] == [False, False]
