//! Commands that destroy data kept elsewhere: databases, volumes, clusters and cloud resources.

use super::Guard;
use super::rules::{self, Rule};
use crate::shell::{Command, Options, among};

/// Programs, and the words that make them destructive, in any order. `a|b` is either word,
/// and a `*` at the end stands for the rest of a word.
type Table = &'static [(&'static str, &'static str)];

const DATABASES: Table = &[
    ("dropdb", ""),
    ("mysqladmin mariadb-admin", "drop"),
    ("redis-cli valkey-cli", "flushall|flushdb"),
    ("prisma pnpm yarn bun", "migrate reset"),
    ("prisma", "--force-reset|--accept-data-loss"),
    ("rails rake", "db:drop*|db:reset|db:purge*|db:truncate_all|db:migrate:reset"),
    (
        "php artisan sail",
        "migrate:fresh|migrate:reset|migrate:refresh|db:wipe|doctrine:database:drop",
    ),
    ("python python3 py", "manage.py|./manage.py flush|reset_db"),
    ("django-admin manage.py", "flush|reset_db"),
    ("mix", "ecto.drop|ecto.reset"),
    ("sequelize sequelize-cli typeorm", "db:drop|schema:drop"),
    ("supabase diesel sqlx dotnet", "db|database reset|drop"),
    ("flyway", "clean"),
    ("liquibase", "dropall|drop-all"),
    ("heroku", "pg:reset"),
    ("turso pscale wrangler", "db|database|d1 destroy|delete"),
];

const RESOURCES: Table = &[
    ("docker podman nerdctl", "volume rm|remove|prune"),
    ("docker podman nerdctl", "system --volumes|reset"),
    ("docker podman nerdctl docker-compose podman-compose", "down -v|--volumes"),
    ("terraform tofu terragrunt pulumi cdk cdktf vagrant", "destroy"),
    ("terraform tofu terragrunt", "apply -destroy|--destroy"),
    ("pulumi", "down"),
    ("serverless sls sst sam", "remove|delete"),
    (
        "kubectl oc",
        "delete ns|ns/*|namespace*|pv|pv/*|pvc*|persistentvolume*|node|nodes|node/*|crd*|customresourcedefinition*|sts|statefulset*|deploy|deploy/*|deployment*|project|all|--all|-a|--all-namespaces",
    ),
    ("helm", "uninstall|delete"),
    ("kind k3d minikube eksctl kops", "delete"),
    ("kubeadm", "reset"),
    ("aws", "s3 rb"),
    ("aws", "s3 rm --recursive"),
    ("aws", "s3 sync --delete"),
    (
        "aws",
        "terminate-*|delete-stack*|delete-db-*|delete-table|delete-bucket|delete-cluster|delete-volume|delete-snapshot|delete-file-system|delete-function|delete-repository|delete-vpc|delete-hosted-zone|delete-secret|delete-cache-cluster|schedule-key-deletion",
    ),
    ("gcloud az doctl hcloud linode-cli", "delete|delete-batch"),
    ("gcloud gsutil bq", "rm -r|--recursive|-rf"),
    ("gsutil", "rb"),
    ("azd", "down"),
    ("rclone", "purge"),
    ("fly flyctl", "destroy"),
    ("heroku", "apps:destroy|destroy|addons:destroy"),
    ("gh glab", "repo delete"),
    ("zfs zpool", "destroy"),
    ("lvremove vgremove pvremove", ""),
    ("wsl", "--unregister"),
    (
        "remove-azresourcegroup remove-azvm remove-azstorageaccount remove-azsqldatabase remove-azakscluster",
        "",
    ),
    ("remove-s3bucket remove-ec2instance remove-rdsdbinstance remove-cfnstack", ""),
];

const DATABASE_CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd invoke-sqlcmd sqlplus \
    clickhouse clickhouse-client cockroach cqlsh snowsql usql bq wrangler turso mongo mongosh redis-cli";

impl Guard<'_> {
    pub(super) fn check_services(&mut self, command: &Command) {
        let tables: [(Table, &'static Rule, &str); 2] = [
            (DATABASES, &rules::DROP_DATABASE, "erase a database's content"),
            (RESOURCES, &rules::DESTROY_RESOURCES, "destroy resources and the data in them"),
        ];
        for (table, rule, harm) in tables {
            if table.iter().any(|(programs, words)| {
                among(programs, &command.program) && has_all(command, words)
            }) && !is_rehearsal(command)
            {
                self.report(rule, command, harm);
            }
        }
        if among(DATABASE_CLIENTS, &command.program)
            && !command.args.iter().any(|arg| arg.text == ":memory:")
        {
            let mut texts =
                command.args.iter().chain(&command.stdin).map(|word| without_flag(&word.text));
            if let Some(statement) = texts.find_map(destructive_statement) {
                self.report(&rules::DROP_DATABASE, command, format!("erase data with {statement}"));
            }
        }
    }
}

fn has_all(command: &Command, words: &str) -> bool {
    // After these verbs come names and text, or another program that the model lists apart.
    let ends = |arg: &str| {
        among("create comment edit list", arg)
            || (among("run exec", arg) && among("docker podman kubectl", &command.program))
    };
    let args: Vec<_> = command
        .args
        .iter()
        .map(|arg| arg.text.to_ascii_lowercase())
        .take_while(|arg| !ends(arg))
        .collect();
    let fits = |word: &str, arg: &str| {
        word.strip_suffix('*').map_or(word == arg, |start| arg.starts_with(start))
    };
    words
        .split_whitespace()
        .all(|choices| choices.split('|').any(|word| args.iter().any(|arg| fits(word, arg))))
}

fn is_rehearsal(command: &Command) -> bool {
    let previews = |text: &str| {
        among("--help -help help --version --dryrun --preview-only", text)
            || (text.starts_with("--dry-run") && !text.ends_with("=none"))
    };
    command.args.iter().any(|arg| previews(&arg.text))
        || (command.program.starts_with("remove-")
            && Options::cmdlet(&command.args, "wi|whatif").has("whatif"))
}

/// The value in `--command=…` or `-e…`.
fn without_flag(text: &str) -> &str {
    match text.as_bytes() {
        [b'-', b'-', b'a'..=b'z', ..] => text.split_once('=').map_or(text, |(_, value)| value),
        [b'-', b'a'..=b'z' | b'Q', ..] => &text[2..],
        _ => text,
    }
}

fn destructive_statement(code: &str) -> Option<String> {
    let code = without_literals(code).to_ascii_uppercase();
    let call = [".DROPDATABASE(", ".DROP(", ".DELETEMANY({})"]
        .into_iter()
        .find(|call| code.contains(call));
    call.map(|call| call.trim_matches(['.', '(']).to_ascii_lowercase()).or_else(|| {
        code.split(';').find_map(|statement| {
            let words: Vec<_> = statement.split_whitespace().collect();
            (0..words.len()).find_map(|at| match words[at..] {
                ["DROP", kind @ ("DATABASE" | "SCHEMA" | "TABLE" | "KEYSPACE" | "OWNED"), ..] => {
                    Some(format!("DROP {kind}"))
                }
                ["TRUNCATE", next, ..] if !next.starts_with('(') => Some("TRUNCATE".to_owned()),
                ["DELETE", "FROM", ..] if at == 0 && !words.contains(&"WHERE") => {
                    Some("a DELETE that has no WHERE".to_owned())
                }
                [flush @ ("FLUSHALL" | "FLUSHDB"), ..] => Some(flush.to_owned()),
                _ => None,
            })
        })
    })
}

/// SQL without its strings and comments.
fn without_literals(mut code: &str) -> String {
    let mut kept = String::new();
    while let Some(at) = code.find(['\'', '-', '/']) {
        let (before, rest) = code.split_at(at);
        kept.push_str(before);
        code = match [("'", "'"), ("--", "\n"), ("/*", "*/")]
            .into_iter()
            .find(|(open, _)| rest.starts_with(open))
        {
            Some((open, close)) => {
                rest[open.len()..].split_once(close).map_or("", |(_, after)| after)
            }
            None => &rest[1..],
        };
        kept.push(' ');
    }
    kept + code
}
