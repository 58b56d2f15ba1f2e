//! guard looks at what would really be lost.

use crate::guard::{assert_verdicts, shop};
use crate::harness::Project;
use crate::harness::events::bash;

/// Nothing is uncommitted but ignored build output.
fn tidy() -> Project {
    let project = Project::repository().file("a.ts", "one\n").file("web/b.css", "one\n");
    let project = project.file(".gitignore", "dist\nuploads\n*.db\n").file("dist/a.js", "a");
    project.commit("feat: add the page");
    project.git(&["switch", "-qc", "work"]);
    project
}

#[test]
fn nothing_is_asked_where_nothing_would_be_lost() {
    let table = "
        pass git reset --hard
        pass git checkout -- a.ts
        pass git checkout main -- a.ts web
        pass git restore .
        pass git -C web restore --staged --worktree b.css
        pass git checkout -f main
        pass git clean -fdx
        pass git status && git diff > /dev/null; git reset --hard HEAD && git clean -fd
        pass git reset --hard HEAD~
        pass rm a.ts; echo two > web/b.css
    ";
    assert_verdicts(&tidy(), "guard", table);
}

#[test]
fn only_proof_lifts_a_question() {
    let project = tidy();
    let table = "
        ask git checkout -- missing.ts
        ask git reset --hard origin/missing
        ask git clean -fd missing
        ask git restore $file
        ask git rebase --abort
        ask git stash drop
        ask git worktree remove --force ../missing
        ask git stash pop && git reset --hard
        ask make && git checkout .
        ask cp ~/notes.txt . && git clean -f
        ask git reset --soft HEAD~ && git reset --hard
        ask git fetch && git reset --hard main
        ask git checkout -fB work HEAD~
        ask cd $elsewhere && git reset --hard
        ask git --work-tree=web reset --hard
        ask GIT_INDEX_FILE=other git checkout -- a.ts
    ";
    assert_verdicts(&project, "guard", table);
    project.git(&["update-index", "--assume-unchanged", "a.ts"]);
    project.write("a.ts", "unseen by git status\n");
    assert_verdicts(&project, "guard", "ask git checkout -- a.ts\nask git reset --hard");
}

#[test]
fn only_the_files_that_a_command_reaches_count() {
    let project = tidy().file("a.ts", "staged\n").file("web/b.css", "two\nthree\n");
    project.git(&["add", "a.ts"]);
    let project = project.file("notes/new.md", "a");
    let table = "
        pass git checkout -- a.ts
        pass git clean -f
        pass cd web && git clean -fd
        pass git stash && git checkout main -- a.ts; npm test; git stash pop
        pass git stash -u && git clean -fd
        ask  git stash && git clean -fd
        ask  git stash push a.ts && git reset --hard
        ask  git stash --keep-index && git reset --hard
        ask  git checkout HEAD -- a.ts
        ask  git restore '*.css'
        ask  git clean -f notes
    ";
    assert_verdicts(&project, "guard", table);
    let reply = project.hook("guard", bash("git restore ."));
    assert!(reply.reason().contains("changes in web/b.css (+2 −1)"), "{reply}");
}

#[test]
fn an_untracked_file_counts_where_an_old_version_would_replace_it() {
    let project = tidy();
    project.git(&["rm", "-q", "a.ts"]);
    project.commit("fix: drop the page");
    let project = project.file("a.ts", "mine");
    let table = "pass git reset --hard\nask git checkout -f main\nask git checkout main -- a.ts";
    assert_verdicts(&project, "guard", table);
}

#[test]
fn a_commit_is_lost_only_if_nothing_else_holds_it() {
    let project = tidy().file("a.ts", "two");
    project.commit("fix: change the page");
    assert_verdicts(&project, "guard", "ask git reset --hard main");
    let table = "
        ask  git switch main && git branch -f work main
        ask  git checkout -B work main
        pass git checkout -B work; git switch -C new main; git branch -f main work
    ";
    assert_verdicts(&project, "guard", table);
    project.git(&["branch", "old"]);
    assert_verdicts(&project, "guard", "pass git reset --hard main");
    project.git(&["switch", "-q", "main"]);
    let table = "
        pass git branch -D old
        pass git checkout main && git branch -D old
        ask  git branch -D old work
        ask  git branch -D old; git branch -D work
        ask  git branch -f work main && git branch -D old
    ";
    assert_verdicts(&project, "guard", table);
    project.git(&["update-ref", "refs/remotes/origin/old", "old"]);
    assert_verdicts(
        &project,
        "guard",
        "pass git branch -D old work\nask git fetch -p; git branch -D old work",
    );
}

#[test]
fn a_stash_may_go_once_it_is_applied() {
    let project = tidy().file("a.ts", "two").file("new.ts", "new");
    project.git(&["stash", "-qu"]);
    assert_verdicts(&project, "guard", "ask git stash drop\nask git stash clear");
    project.git(&["stash", "apply", "-q"]);
    assert_verdicts(&project, "guard", "pass git stash drop stash@{0}\npass git stash clear");
    std::fs::remove_file(project.path("new.ts")).unwrap();
    let reply = project.hook("guard", bash("git stash drop"));
    assert!(reply.reason().contains("only copy of changes to new.ts ("), "{reply}");
}

/// Both branches change `a.ts`, and `start` has stopped there.
pub fn in_conflict(project: Project, start: &str) -> Project {
    for (branch, text) in [("main", "theirs\n"), ("work", "ours\n")] {
        project.git(&["switch", "-q", branch]);
        project.write("a.ts", text);
        project.commit("fix: change the page");
    }
    let mut git = project.command("git");
    git.args([start, "main"]);
    assert_eq!(project.finish(git, b"").code, 1);
    project
}

#[test]
fn a_conflict_may_be_given_up_until_someone_works_on_it() {
    for start in ["merge", "rebase"] {
        let project = in_conflict(tidy(), start);
        let table = |it| format!("{it} git {start} --abort\n{it} git checkout --theirs a.ts");
        assert_verdicts(&project, "guard", &table("pass"));
        project.write("a.ts", "resolved by hand\n");
        assert_verdicts(&project, "guard", &table("ask"));
    }
}

#[test]
fn a_worktree_may_go_if_all_in_it_is_kept_elsewhere() {
    let project = tidy();
    project.git(&["worktree", "add", "-q", "../w", "main"]);
    assert_verdicts(&project, "guard", "pass git worktree remove --force ../w");
    project.write("../w/new.ts", "new");
    assert_verdicts(&project, "guard", "ask git worktree remove --force ../w");
}

#[test]
fn files_are_lost_by_any_spelling() {
    let project = tidy().file("a.ts", "two").file("web/build/new.ts", "new");
    let project = project.file("uploads/2024/a.png", "a").file("shop.db", "a").file("run.log", "a");
    let project =
        project.file("template/a.ts", "").file("web/b.css", "two").file("lib/local.db", "");
    let table = r#"
        delete-uncommitted rm a.ts
        delete-uncommitted rm -f *.ts
        delete-uncommitted unlink shop.db
        delete-uncommitted rm -r lib
        delete-uncommitted rm -rf web
        delete-uncommitted rm -rf uploads
        delete-uncommitted rm uploads/2024/*.png
        delete-uncommitted npm test; rm a.ts
        delete-uncommitted mv a.ts /dev/null
        delete-uncommitted PS> Remove-Item a.ts
        delete-uncommitted git rm -f '*.css'
        delete-uncommitted cat a.ts; grep -r a . > found; rm a.ts
        delete-uncommitted mv a.ts dist/ && rm -rf dist
        git-discard git diff | git apply -R
        overwrite-file hookbelt undo --to 1 --force
        pass git diff README.md | git apply --reverse; git apply -R fix.patch; hookbelt undo
        pass mv a.ts dist/ && mv dist/a.ts . && rm -rf dist
        overwrite-file : > a.ts
        overwrite-file cp -r template/. .
        overwrite-file mv template/* .
        overwrite-file ln -sf README.md a.ts
        overwrite-file mv README.md a.ts
        overwrite-file echo a | tee a.ts
        overwrite-file truncate -s 0 shop.db
        overwrite-file PS> Set-Content a.ts 'a'
        git-clean git clean -fX
        pass cp -r template/. web; rm -f template/*.css web/build/*.js uploads/*.tmp dist/a.js run.log
        pass npm test > run.log; sed -i s/a/b/ a.ts; mv a.ts c.ts; cp -n README.md shop.db
        pass cp a.ts "$TMPDIR/a.ts" && rm a.ts
    "#;
    assert_verdicts(&project, "guard", table);
}

#[test]
fn a_folders_name_hides_no_source() {
    let project = tidy().file("src/build/a.ts", "new").file("build/rules.mk", "");
    project.git(&["add", "build"]);
    project.git(&["commit", "-qm", "build: add rules"]);
    let table = "ask rm -rf src\nask rm -rf src/build\nask rm -rf build\npass rm -rf out";
    assert_verdicts(&project.file("build/new.mk", "new").file("out/a.js", "a"), "guard", table);
}

#[test]
fn outside_the_project_only_the_ruinous_is_denied() {
    let project = shop().file("~/notes.txt", "a").file("~/Bilder/a.png", "a");
    let project = project.file("~/.config/user-dirs.dirs", "XDG_PICTURES_DIR=\"$HOME/Bilder\"\n");
    let table = r#"
        pass rm -rf ~/.cache/ms-playwright ~/.gradle/caches ~/Library/Developer/Xcode/DerivedData/*
        pass rm -rf ../other/node_modules; rm ~/missing.txt; mv ~/Downloads/* .
        ask  rm -rf ~/Downloads/old-build
        ask  rm -rf ~/.gradle
        ask  rm -rf ~/old-*
        ask  rm ~/notes.txt
        ask  echo a > ~/notes.txt
        ask  mv ~/Documents "$TMPDIR"
        ask  rm -rf "$TMPDIR"/*
        deny rm -rf "$TMPDIR"
        deny rm -rf ~/Documents/*
        deny rm -rf ~/D*
        deny rm -rf ~/Bilder
        deny rm -rf /Users/other/Desktop
        deny mv ~/Documents /dev/null
        deny mv ~ /mnt/old
        deny mv /usr/* .
    "#;
    assert_verdicts(&project, "guard", table);
}

#[test]
fn a_repository_in_a_temp_folder_is_nobodys_work() {
    let project = tidy().config("[guard]\n[protect]");
    let temp = project.bin.with_file_name("tmp");
    let at = |name: &str| temp.join(name).to_str().unwrap().to_owned();
    project.git(&["init", "-q", &at("made")]);
    project.git(&["worktree", "add", "-q", &at("linked"), "main"]);
    for name in ["made/.env", "made/new.ts", "linked/.env", "linked/new.ts"] {
        std::fs::write(temp.join(name), "A=1").unwrap();
    }
    let table = r#"
        pass mkdir "$TMPDIR/t" && cd "$TMPDIR/t" && git init && echo a > f && git add f && git restore f
        pass cd $(mktemp -d) && git init && echo A=1 > .env && cat .env && echo {} > .git/x.json
        pass cd "$TMPDIR/made" && git clean -fd; git branch -D main; cat .env; echo > .git/config
        deny cd "$TMPDIR/made" && git push -f origin main
        ask  cd "$TMPDIR/linked" && git clean -fd
        deny cat "$TMPDIR/linked/.env"
        pass rm .git/some-tool/state.json; rm -r .git/some-tool
        deny rm -r .git/objects
        deny rm .git/HEAD
    "#;
    assert_verdicts(&project, "run", table);
}

#[test]
fn everyday_tidying_is_looked_at_and_not_asked_about() {
    let project = tidy().file("run.log", "a");
    let table = r#"
        pass find . -name '*.log' -not -path './dist/*' -delete; find . -name '*.bak' | xargs rm
        pass find . -empty -type d -not -path './.git/*' -print -delete
        pass git worktree add "$TMPDIR/w" main && make; git worktree remove --force "$TMPDIR/w"
        ask  git worktree remove --force "$TMPDIR/w"
        pass find . \( -type f -o -type l \) -name '*.pyc' -delete
        ask  find . ! \( -name '*.log' -o -name '*.pyc' \) -delete
        ask  find . -name '*.ts' -delete
        ask  find . -name '*.log' -o -mtime +1 -delete
        pass find . \( -name '*.log' -o -name '*.pyc' \) -delete; find . -name '*.o' \( -empty -o -mtime 1 \) -delete
        ask  find . -type d -not -empty -delete
        ask  find . -delete -type d -empty
    "#;
    assert_verdicts(&project, "guard", table);
    let project = project.file("web/notes.bak", "mine");
    assert_verdicts(&project, "guard", "delete-uncommitted find . -name '*.bak' -delete");
}
