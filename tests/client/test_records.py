"""The hooks that keep records, commit, and keep secrets out."""

from workspace import Workspace, bash, edit, read, write


def test_the_shell_gets_a_dotenv_value_as_text(project: Workspace) -> None:
    project.file(".env", "GREETING=it's $(not run)\n")
    project.init('[load-env]\nfile = ".env"\n')
    conversation = project.claude(bash("printenv GREETING"))
    assert "it's $(not run)" in conversation.model_saw()


def test_a_prompt_cannot_pull_in_a_hidden_file(project: Workspace) -> None:
    project.file(".env", "PASSWORD=hush\n")
    project.init("[secrets]\n")
    conversation = project.claude(prompts=("explain @.env, please",))
    assert "hush" not in conversation.model_saw()
    assert "hidden-file" in conversation.person_saw()


def test_only_claudes_work_is_committed(project: Workspace) -> None:
    project.file("shared.txt", "one\n")
    project.init("[auto-stage]\n[auto-commit]\n[commit-lint]\n[log]\n")
    project.file("shared.txt", "one\nmine\n")
    project.claude(
        write("a.txt", "new\n"),
        bash("sed -i s/new/newer/ a.txt"),
        read("shared.txt"),
        edit("shared.txt", "one", "two"),
    )
    assert project.run("git", "log", "-1", "--format=%s") == "chore: add a.txt\n"
    assert project.run("git", "status", "--porcelain") == " M shared.txt\n"
    assert len(project.text(".claude/change-log.txt").splitlines()) == 4


def test_the_transcript_is_copied_before_compaction(project: Workspace) -> None:
    project.init("[backup-transcript]\n")
    project.claude(prompts=("remember the heron", "/compact"))
    [copy] = project.home.glob(".local/share/hookbelt/transcripts/Team Shop/*")
    assert "remember the heron" in copy.read_text()
