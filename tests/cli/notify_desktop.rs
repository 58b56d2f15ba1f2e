//! notify against a real notification daemon, on a screen and a bus of the test's own.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::harness::Project;
use crate::harness::events::stop;
use crate::notify::{eventually, needs};

struct Server(Child);

impl Server {
    /// Starts a server that prints its address once it is ready.
    fn start(mut command: Command, arguments: &[&str]) -> (Self, String) {
        let child = command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Self(child.unwrap());
        let address = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        (server, address.unwrap().unwrap())
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.signal("CONT");
        self.signal("TERM");
        self.0.wait().unwrap();
    }
}

/// With dunst first, so that it is stopped first.
fn desktop() -> (Project, [Server; 3]) {
    let project = Project::new().env("LANG", "C.UTF-8");
    let (screen, number) =
        Server::start(project.command("Xvfb"), &["-displayfd", "1", "-screen", "0", "640x240x24"]);
    let (bus, address) =
        Server::start(project.command("dbus-daemon"), &["--session", "--print-address"]);
    let project =
        project.env("DISPLAY", format!(":{number}")).env("DBUS_SESSION_BUS_ADDRESS", address);
    let dunst = Server(project.command("dunst").stderr(Stdio::null()).spawn().unwrap());
    eventually(|| (dunstctl(&project, "count displayed") == "0\n").then_some(()));
    (project, [dunst, bus, screen])
}

fn dunstctl(project: &Project, arguments: &str) -> String {
    let mut command = project.command("dunstctl");
    command.args(arguments.split(' '));
    project.finish(command, b"").stdout
}

#[test]
#[ignore = "needs dunst, Xvfb and dbus"]
fn a_notification_is_shown_as_text() {
    let (project, _servers) = desktop();
    assert!(project.hook("notify", needs("完成 ✅ <ok> & \"x\"\x1b[2J")).is_silent());
    eventually(|| (dunstctl(&project, "count displayed") == "1\n").then_some(()));
    dunstctl(&project, "close-all");
    let history: serde_json::Value = serde_json::from_str(&dunstctl(&project, "history")).unwrap();
    let shown = &history["data"][0][0];
    assert_eq!(shown["summary"]["data"], "Claude Code: Team Shop");
    assert_eq!(shown["body"]["data"], "完成 ✅ &lt;ok&gt; &amp; \"x\"");
}

#[test]
#[ignore = "needs dunst, Xvfb and dbus"]
fn a_frozen_daemon_holds_nobody_up_and_the_terminal_takes_over() {
    let (project, [dunst, _bus, _screen]) = desktop();
    dunst.signal("STOP");
    // Had the hook waited, it would have known of the failure.
    assert!(project.hook("notify", stop()).is_silent());
    let later = eventually(|| {
        std::thread::sleep(std::time::Duration::from_secs(4));
        Some(project.hook("notify", stop())).filter(|reply| !reply.is_silent())
    });
    assert!(later.for_person().contains("not delivered: no answer within 10 s"), "{later}");
    assert!(later.json["terminalSequence"].is_string());
}
