//! Commands that destroy data kept elsewhere: databases, volumes, clusters and cloud resources.

use super::Guard;
use super::rules::{self, Rule};
use crate::shell::Command;
use crate::text::among;

/// Programs, and the words that make them destructive, in any order. `a|b` is either word,
/// and a `*` at the end stands for the rest of a word.
type Table = &'static [(&'static str, &'static str)];

const DATABASES: Table = &[
    ("dropdb", ""),
    ("mysqladmin mariadb-admin", "drop"),
    ("redis-cli valkey-cli", "flushall|flushdb"),
    ("prisma", "migrate reset"),
    ("prisma", "--force-reset|--accept-data-loss"),
    ("rails rake", "db:drop*|db:reset|db:purge*|db:truncate_all|db:migrate:reset"),
    ("npm pnpm yarn bun make just task", "db:drop|db:reset|db-drop|db-reset"),
    ("pg_restore", "-c|--clean"),
    ("mongorestore", "--drop"),
    ("alembic", "downgrade base"),
    ("knex", "migrate:rollback --all"),
    ("drizzle-kit", "push --force"),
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
    ("docker podman nerdctl", "compose rm -v|--volumes"),
    ("terraform tofu terragrunt pulumi cdk cdktf vagrant", "destroy"),
    ("terraform tofu terragrunt", "apply -destroy|--destroy"),
    ("pulumi", "down"),
    ("serverless sls sst sam vercel", "remove|delete"),
    (
        "kubectl oc",
        "delete ns|ns/*|namespace*|pv|pv/*|pvc*|persistentvolume*|node|nodes|node/*|crd*|customresourcedefinition*|sts|statefulset*|deploy|deploy/*|deployment*|project|all|--all|-a|--all-namespaces",
    ),
    ("kubectl oc", "delete secret|secrets|secret/*|-f|--filename*|-k|--kustomize*"),
    ("helm", "uninstall|un|delete|del"),
    ("kind k3d minikube eksctl kops", "delete"),
    ("kubeadm", "reset"),
    ("aws", "s3 rb"),
    ("aws", "s3 rm --recursive"),
    ("aws", "s3 sync --delete"),
    ("aws", "terminate-*|delete-*|purge-queue|schedule-key-deletion"),
    ("gcloud az doctl hcloud linode-cli", "delete|delete-batch"),
    ("gcloud gsutil bq", "rm -r|--recursive"),
    ("gsutil", "rb"),
    ("azd railway", "down|delete"),
    ("doctl", "droplet|cluster|volume|databases rm|del"),
    ("firebase netlify", "firestore:delete|database:remove|sites:delete"),
    ("supabase wrangler", "projects|bucket|namespace delete"),
    ("rclone", "purge"),
    ("fly flyctl", "destroy"),
    ("heroku", "apps:destroy|destroy|addons:destroy"),
    ("gh glab", "repo|release delete"),
    ("npm pnpm", "unpublish"),
    ("crontab", "-r"),
    ("reg", "delete"),
    ("remove-item", "hklm:*|hkcu:*"),
    ("zfs zpool", "destroy"),
    ("lvremove vgremove pvremove", ""),
    ("wsl", "--unregister"),
    ("remove-az remove-vm", ""),
    ("remove-s3bucket remove-ec2instance remove-rdsdbinstance remove-cfnstack", ""),
];

/// Flags whose value is a name or a query, whatever it spells.
const NAMING_FLAGS: &str = "-n --name --namespace --context --profile --project --query --filter --selector --bucket --key --prefix";
/// After these verbs come only names and text.
const HARMLESS_VERBS: &str = "create comment edit list ls cp get describe logs read show select can-i \
    plugin test output delete-message delete-item delete-object delete-tags";

impl Guard<'_> {
    pub(super) fn check_services(&mut self, command: &Command) {
        let tables: [(Table, &'static Rule, &str); 2] = [
            (DATABASES, &rules::DROP_DATABASE, "erase a database's content"),
            (RESOURCES, &rules::DESTROY_RESOURCES, "destroy resources and the data in them"),
        ];
        // Azure has a cmdlet for each kind of resource.
        let program =
            if command.program.starts_with("remove-az") { "remove-az" } else { &command.program };
        let applies =
            |(programs, words): &(&str, &str)| among(programs, program) && has_all(command, words);
        for (table, rule, harm) in tables {
            if table.iter().any(applies) && !is_rehearsal(command) {
                self.report(rule, command, harm);
            }
        }
    }
}

fn has_all(command: &Command, words: &str) -> bool {
    let args = telling_args(command);
    let is_given = |word| args.iter().flat_map(|arg| arg.split(',')).any(|arg| fits(word, arg));
    words.split_whitespace().all(|choices| choices.split('|').any(is_given))
}

/// The arguments that say what the command does, in lower case.
fn telling_args(command: &Command) -> Vec<String> {
    // The model lists the program that runs in a container as a command of its own.
    let has_containers = among("docker podman kubectl", &command.program);
    let mut args = command.args.iter().map(|arg| arg.text.to_ascii_lowercase());
    let mut telling = Vec::new();
    while let Some(arg) = args.next() {
        if among(HARMLESS_VERBS, &arg) || (has_containers && among("run exec", &arg)) {
            break;
        } else if among(NAMING_FLAGS, &arg)
            || (arg.starts_with("--") && arg.ends_with("-name") && !arg.contains('='))
        {
            args.next();
        } else {
            telling.push(arg.trim_end_matches("=true").to_owned());
        }
    }
    telling
}

fn fits(word: &str, arg: &str) -> bool {
    match (word.as_bytes(), arg.as_bytes()) {
        ([start @ .., b'*'], arg) => arg.starts_with(start),
        // A short flag may be bundled with a few others.
        ([b'-', flag], [b'-', bundle @ ..]) => {
            bundle.len() <= 3 && bundle.contains(flag) && bundle.iter().all(u8::is_ascii_lowercase)
        }
        _ => word == arg,
    }
}

fn is_rehearsal(command: &Command) -> bool {
    let previews = |text: &str| {
        among("--help -help help --version --dryrun --preview-only", text)
            || (text.starts_with("--dry-run") && !text.ends_with("=none"))
    };
    command.args.iter().any(|arg| previews(&arg.text))
        || (command.program.starts_with("remove-") && command.is_what_if())
}
