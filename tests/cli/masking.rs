//! What is masked and what is not, whoever asks. The `mask` hook has its own tests.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use hookbelt::secret::Masker;
use proptest::prelude::*;

use crate::harness::Project;
use crate::harness::events::{after, bash};
use crate::secrets::sample;

const PASSWORD: &str = r#"p@ss w0rd/"é&'x"#;

fn mask(dotenv: &str, text: &str) -> String {
    Masker::of_dotenv(dotenv).mask(text).into_owned()
}

#[test]
fn a_value_is_found_however_it_is_escaped() {
    let dotenv = format!("export DB_PASSWORD={}\n", serde_json::json!(PASSWORD));
    for spelling in [
        PASSWORD,
        "p%40ss%20w0rd%2F%22%C3%A9%26%27x",
        "p%40ss+w0rd/%22%c3%a9%26'x",
        r#"p@ss w0rd\/\"\u00e9\u0026'x"#,
        r#"p@ss w0rd/\\\"é&'x"#,
        r#"p@ss w0rd/"é&'\''x"#,
        "p@ss w0rd/&quot;é&amp;&#39;x",
        &STANDARD.encode(PASSWORD),
        &STANDARD.encode(format!("admin:{PASSWORD}\n")),
    ] {
        assert_eq!(mask(&dotenv, &format!("前 {spelling}, 后")), "前 [masked DB_PASSWORD], 后");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(16), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_value_is_found_anywhere_in_wrapped_base64(before in "[ -~]{0,120}", value in "[a-z?>~]{14,40}") {
        let plain = format!("{before}{value}\nNEXT=1\n");
        for encoded in [STANDARD.encode(&plain), URL_SAFE.encode(&plain)] {
            let lines: Vec<_> = encoded.as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
            let masked = mask(&format!("API_KEY={value}"), &lines.join("\n"));
            prop_assert!(masked.contains("[masked API_KEY]"), "{masked}");
        }
    }

    #[test]
    fn any_text_gets_placeholders_or_stays_as_it_is(dotenv in "(KEY=|[a-cA1é=:\"\\\\%\n]){0,40}", text in "(KEY=|://|\x1b\\[1m|[a-cA1é=:@\"\\\\%\n]){0,200}") {
        let masker = Masker::of_dotenv(&dotenv);
        masker.mask_record(&text);
        let both = format!("{text}\n{dotenv}");
        prop_assert!(both.is_char_boundary(masker.settled_length(&both)));
        let masked = masker.mask(&both);
        prop_assert!(masked.contains("[masked ") || masked == both);
    }
}

#[test]
fn secrets_are_told_by_their_names_and_their_looks() {
    for line in [
        "DB_PASSWORD=«hunter2»",
        "PGPASSWORD=«correct-horse-battery»",
        "apiKey: '«<12>»'",
        "SECRET_KEY_BASE=«<64x>»",
        "HEROKU_API_KEY=«<8x>-<4x>-<4x>-<4x>-<12x>»",
        "AWS_SECRET=«/<39>»",
        "DB_PASSWORD=«{k;a=9;b=Zq»",
        "DB_PASSWORD=«/k2!x9Lm»",
        "DATABASE_URL=postgres://app:«k2/x9Lm+Q»@db/shop",
        "MAILER=«<24>»",
        "LOGIN=«Tr0ub4dor&3»",
        "STRIPE_KEY=«sk_test_<24>» # for now",
        "# OLD_TOKEN=«<20>»",
        "DATABASE_URL=postgres://app:«gr33n-tea»@db:5432/shop?sslmode=require",
        "RPC=https://node.example.net/v2/«<32>»",
        "DB=Server=db;User Id=sa;Password=«Xy7kkLm0»;Pooling=true",
        r#"ACCOUNT={"type":"service","client_secret":"«<20>»"}"#,
    ] {
        let line = sample(line, 0);
        let [before, secret, after] = line.split(['«', '»']).collect::<Vec<_>>()[..] else {
            panic!()
        };
        let dotenv = [before, secret, after].concat();
        assert!(mask(&dotenv, &format!("got {secret}.")).starts_with("got [masked "), "{line}");
        let masked = mask(&dotenv, &dotenv);
        assert!(masked.starts_with(before) && masked.ends_with(&format!("]{after}")), "{masked}");
    }
}

#[test]
fn settings_words_hashes_and_ids_are_no_secrets() {
    let dotenv = sample(
        "PORT=5432\nDEBUG=true\nDB_HOST=localhost\nNODE_ENV=production\nDB_PASSWORD=postgres\n\
         API_KEY=your-api-key-here\nTOKEN=${OTHER}\nTOKEN_FILE=/run/secrets/token\nMAX_TOKENS=128000\n\
         GIT_SHA=<40x>\nTENANT=<8x>-<4x>-<4x>-<4x>-<12x>\nCLIENT_ID=<24>\nLLM=Qwen2.5-72B-Instruct\n\
         STRIPE_PUBLISHABLE_KEY=pk_live_<24>\nAUTH_PROVIDER=google-oauth2\nCACHE_KEY=user_sessions\n\
         REDIS_URL=redis://cache.internal:6379/0\nBACKEND=<20>.supabase.co\nAPP=\"My Shop 2\"\n",
        0,
    );
    assert_eq!(mask(&dotenv, &dotenv), dotenv);
}

#[test]
fn a_password_that_is_a_word_is_masked_only_where_it_is_one() {
    let text = "swordfish recipes\nDB_PASSWORD: 'swordfish'\nmysql://app:swordfish@db";
    assert_eq!(
        mask("DB_PASSWORD=swordfish", text),
        "swordfish recipes\nDB_PASSWORD: '[masked DB_PASSWORD]'\nmysql://app:[masked DB_PASSWORD]@db"
    );
}

#[test]
fn the_parts_of_a_value_are_secrets_too() {
    for value in [
        "API_KEYS=aK39dkLq02mZ,@",
        "API_KEYS=[\"@\", \"aK39dkLq02mZ\"]",
        "DB_DSN=app:@@tcp(db:3306)/shop",
        "BASIC_AUTH=admin:@",
        "DB_PASSWORD=@#q",
        "export DB_USER=app DB_PASSWORD='@' PORT=1",
    ] {
        let masked = mask(&value.replacen('@', "gr33n-tea-Leaf", 1), "using gr33n-tea-Leaf");
        assert!(masked.starts_with("using [masked "), "{value}");
    }
}

#[test]
fn values_that_all_start_alike_are_each_found() {
    let values: Vec<_> = (0..300).map(|seed| sample("shop_key-<24>", seed)).collect();
    let masker = Masker::of_dotenv(&format!("KEY={}", values.join("\nKEY=")));
    for value in &values {
        for spelling in [value, &STANDARD.encode(value), &STANDARD.encode(format!("a:{value}"))] {
            assert_eq!(masker.mask(&format!("({spelling})")), "([masked KEY])");
        }
    }
}

#[test]
fn colour_codes_inside_a_secret_hide_nothing() {
    let text =
        sample("\x1b[1mgr33n\x1b[01;31m\x1b[K-tea\x1b[m-Leaf\x1b[0m \x1b[31mghp_\x1b[m<36>.", 0);
    assert_eq!(
        mask("KEY=gr33n-tea-Leaf", &text),
        "\x1b[1m[masked KEY]\x1b[0m \x1b[31m[masked github-token]."
    );
}

#[test]
fn a_value_that_is_cut_short_is_masked() {
    let value = sample("<48x>", 0);
    let mask = |text: String| mask(&format!("TOKEN={value}"), &text);
    for piece in [&value[..24], &value[20..], &value[10..40]] {
        assert_eq!(mask(format!("got {piece}.")), "got [masked TOKEN].");
    }
    // As pytest shortens it.
    let (head, tail) = (&value[..12], &value[35..]);
    assert_eq!(mask(format!("'{head}...{tail}'")), "'[masked TOKEN]...[masked TOKEN]'");
    assert_eq!(mask(format!("{head} {tail}")), format!("{head} {tail}"));
}

#[test]
fn what_a_value_shares_with_ordinary_text_is_not_masked() {
    let dotenv = sample("A_KEY=sk-ant-api03-<60>\nB_KEY=development-secret-for-the-database", 0);
    let dotenv = dotenv + "\n# Use AUTH=1 with token=authentication";
    let text = "For authentication, use sk-ant-api03-... in development... for ...the-database";
    assert_eq!(mask(&dotenv, text), text);
}

#[test]
fn a_text_can_declare_its_own_secrets() {
    let diff =
        sample("-DB_PASSWORD=older-pass1\n+DB_PASSWORD=newer-pass2\n+OTHER_TOKEN=\"<20>\"\n", 0);
    assert_eq!(
        mask("DB_PASSWORD=newer-pass2", &diff),
        "-DB_PASSWORD=[masked DB_PASSWORD]\n+DB_PASSWORD=[masked DB_PASSWORD]\n+OTHER_TOKEN=\"[masked OTHER_TOKEN]\"\n"
    );
    let code = "DB_PASSWORD=os.getenv('DB_PASSWORD')\nOTHER_TOKEN=ask-the-team-for-it\n";
    assert_eq!(mask("DB_PASSWORD=newer-pass2", code), code);

    let listing = |password: &str| {
        format!(
            "apiVersion: v1\ndata:\n  password: {password}\n  username: c2hvcGtlZXBlcg==\nkind: Secret\n\
             metadata:\n  note: was={password}\n  last: {{\"password\":\"{password}\"}}\n---\napiVersion: v1\ndata:\n  theme: midnight\nkind: ConfigMap\n"
        )
    };
    assert_eq!(mask("", &listing(&STANDARD.encode("gr33n-tea"))), listing("[masked password]"));
}

#[test]
fn a_record_also_loses_what_stands_where_a_password_does() {
    let masker = Masker::of_dotenv("");
    for command in [
        "DB_PASSWORD=«'a b'» API_KEY=«k1» make",
        "tool --token «t1» --password=«p1» -v",
        "curl -H 'Authorization: «Basic YTpi»' -u me:«p1» x",
        r#"curl -d '{"password": «"p1"»}' 'x?token=«t1»&a=1'"#,
        "psql postgres://me:«p@1»@db/shop -c \"ALTER USER a PASSWORD «'p1'»\"",
        "mysql -u root -p«p1» shop",
        "docker login -u me -p «p1»",
        "echo «p1» | docker login -u me --password-stdin",
        "printf '%s' «'p1'» | npx wrangler secret put API",
        "gh auth login --with-token <<< «t1»",
        "gh secret set API_KEY --body «k1»",
        "kubectl create secret generic db --from-literal=url=«p1»",
        "aws configure set aws_secret_access_key «k1»",
        "npm config set //registry.npmjs.org/:_authToken «t1»",
        "htpasswd -bc users ada «p1»",
        "$env:SECRET_KEY_BASE = «\"s1\"»",
        "cargo test token && git push -u origin main",
        "API_KEY=\"$API_KEY\" make",
        "Fixed the token: now it refreshes",
        "assert key == other",
        "sed s/^/NEW_SECRET=/ names",
    ] {
        let parts = command.split(['«', '»']).enumerate();
        let masked: String =
            parts.map(|(at, it)| if at % 2 == 0 { it } else { "[masked secret]" }).collect();
        assert_eq!(masker.mask_record(&command.replace(['«', '»'], "")), masked);
    }
}

#[test]
fn the_log_knows_the_projects_values() {
    let project = Project::new().file(".env", "DB_PASSWORD=gr33n-tea\n");
    project.hook("log --file log", after(bash("./connect gr33n-tea")));
    assert!(project.read("log").ends_with("./connect [masked DB_PASSWORD]\n"));
}
