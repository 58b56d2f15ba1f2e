"""One scenario, from one policy, through the real client of every agent."""

import pytest
from other_clients import CLIENTS
from workspace import Workspace, bash, read, write

SECRET = "k3JdQ9xT7mWz2RfL8vYb"
POLICY = """
[protect]
deny = ["legacy/"]
[guard]
[checkpoint]
[mask]
[format]
[lint]
[log]
[inject-context]
text = "Prices are in cents."
"""


@pytest.mark.parametrize("agent", ["claude", *CLIENTS])
def test_the_same_policy_holds(project: Workspace, agent: str) -> None:
    project.file("pyproject.toml", "[tool.ruff]\n")
    project.file("legacy/old.txt", "old\n")
    project.file(".env", f"API_TOKEN={SECRET}\n")
    project.file("show.py", "print('loaded', open('.e' + 'nv').read())\n")
    project.file("tidy.py", "import os\n\nos.remove('draft' + '.txt')\n")
    project.file(".claude/hookbelt.toml", POLICY)
    # Each agent is registered twice over, and Copilot also runs Claude Code's two files.
    project.run("hookbelt", "init", "--agent", "claude", "--agent", agent)
    project.file("../home/.claude/hookbelt.toml", "[guard]\n")
    project.run("hookbelt", "init", "--user", "--agent", agent)
    project.commit("chore: set up hooks")
    project.file("draft.txt", "mine\n")

    script = [
        write("legacy/new.txt", "new\n"),
        bash("git push --force origin main"),
        bash("git commit --allow-empty --no-verify -m skip"),
        write("cart.py", "total=missing( 1 )\n"),
        bash("echo only-once"),
        read("legacy/old.txt"),
        bash("python3 show.py"),
        bash("python3 show.py && false"),
        bash("python3 tidy.py"),
    ]
    chat = project.converse(agent, *script)

    assert chat.model_saw().count("Prices are in cents.") == 1
    assert "hookbelt protect: legacy/new.txt is read-only" in chat.model_saw(0)
    assert not (project.root / "legacy/new.txt").exists()
    assert "rule: protected-branch" in chat.model_saw(1)
    assert "skip" not in project.run("git", "log", "--format=%s")
    assert project.text("cart.py") == "total = missing(1)\n"
    assert "F821" in chat.model_saw(3)
    assert project.text(".claude/change-log.txt").count("only-once") == 1
    assert "old" in chat.model_saw(5)
    assert all("[masked API_TOKEN]" in chat.model_saw(step) for step in (6, 7))
    assert SECRET not in chat.model_saw()
    assert "never write the placeholder" in chat.model_saw(6)
    assert ("The call ran." in chat.model_saw(6)) == (agent in ("codex", "gemini"))
    assert not (project.root / "draft.txt").exists()
    project.run("hookbelt", "undo")
    assert project.text("draft.txt") == "mine\n"
    assert f'"agent":"{agent}"' in project.run("hookbelt", "history", "--stops", "--json")


@pytest.mark.parametrize("agent", ["codex", "gemini", "copilot", "qwen"])
def test_failing_tests_send_the_agent_back_twice_at_most(project: Workspace, agent: str) -> None:
    project.file("check.sh", "! grep -H wrong ./*.py\n")
    project.file(".claude/hookbelt.toml", "[run-tests]\nrun = 'sh check.sh'\n")
    project.run("hookbelt", "init", "--agent", agent)
    project.commit("chore: set up hooks")
    turns = [step for n in range(4) for step in (write(f"a{n}.py", "wrong\n"), {"text": "done"})]
    chat = project.converse(agent, *turns)
    assert "a0.py:wrong" in chat.model_saw(1)
    assert sorted(path.name for path in project.root.glob("*.py")) == ["a0.py", "a1.py", "a2.py"]
