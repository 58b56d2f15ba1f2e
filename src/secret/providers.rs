//! What each provider's tokens look like.

use std::ops::RangeInclusive;

use super::Kind;
use super::placeholder::is_jumbled;

pub struct Provider {
    pub kind: Kind,
    pub shapes: &'static [Shape],
}

/// A prefix of three bytes or more, then a body of letters, digits and `marks`.
pub struct Shape {
    pub prefixes: &'static [&'static str],
    /// The prefix names the value, as in `aws_secret_access_key = …`, and is no part of it.
    pub prefix_is_label: bool,
    pub marks: &'static str,
    pub length: RangeInclusive<usize>,
    pub fits: fn(body: &str) -> bool,
}

type Prefixes = &'static [&'static str];

const fn marked(prefixes: Prefixes, marks: &'static str, length: RangeInclusive<usize>) -> Shape {
    Shape { prefixes, prefix_is_label: false, marks, length, fits: is_jumbled }
}

const fn plain(prefixes: Prefixes, length: RangeInclusive<usize>) -> Shape {
    marked(prefixes, "", length)
}

const fn url_safe(prefixes: Prefixes, length: RangeInclusive<usize>) -> Shape {
    marked(prefixes, "-_", length)
}

const fn hex(prefixes: Prefixes, length: usize) -> Shape {
    plain(prefixes, length..=length).only_if(|body| body.bytes().all(|it| it.is_ascii_hexdigit()))
}

const fn labelled(labels: Prefixes, length: RangeInclusive<usize>) -> Shape {
    Shape { prefix_is_label: true, ..marked(labels, "+/", length) }
}

impl Shape {
    const fn only_if(self, fits: fn(&str) -> bool) -> Self {
        Self { fits, ..self }
    }
}

fn is_upper(body: &str) -> bool {
    !body.contains(char::is_lowercase)
}

/// ASIAPACIFICSOUTHEAST has the length of a key.
fn is_upper_with_digit(body: &str) -> bool {
    is_upper(body) && body.contains(char::is_numeric)
}

/// The numbers of the workspace and the user come first, and say nothing.
fn ends_jumbled(body: &str) -> bool {
    body.rsplit_once(['-', '/']).is_some_and(|(_, last)| last.len() >= 20 && is_jumbled(last))
}

const fn provider(id: &'static str, name: &'static str, shapes: &'static [Shape]) -> Provider {
    Provider { kind: Kind { id, name }, shapes }
}

#[rustfmt::skip]
pub const PROVIDERS: &[Provider] = &[
    provider("age-key", "an age secret key", &[plain(&["AGE-SECRET-KEY-1"], 58..=58).only_if(is_upper)]),
    provider("alibaba-key", "an Alibaba Cloud access key", &[plain(&["LTAI"], 16..=20)]),
    provider("anthropic-key", "an Anthropic API key", &[url_safe(&["sk-ant-"], 40..=200)]),
    provider("atlassian-token", "an Atlassian API token", &[marked(&["ATATT3"], "-_=", 100..=250)]),
    provider("aws-key", "an AWS access key", &[
        plain(&["AKIA"], 16..=16).only_if(is_upper),
        plain(&["ASIA"], 16..=16).only_if(is_upper_with_digit),
        labelled(&["secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey", "secretAccessKey"], 40..=40),
    ]),
    provider("azure-key", "an Azure access key", &[
        labelled(&["AccountKey"], 86..=86),
        labelled(&["SharedAccessKey"], 43..=43),
    ]),
    provider("crates-token", "a crates.io token", &[plain(&["cio"], 32..=32)]),
    provider("databricks-token", "a Databricks token", &[hex(&["dapi"], 32)]),
    provider("digitalocean-token", "a DigitalOcean token", &[hex(&["dop_v1_", "doo_v1_", "dor_v1_"], 64)]),
    provider("discord-webhook", "a Discord webhook's URL", &[
        marked(&["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], "-_/", 78..=100),
    ]),
    provider("docker-token", "a Docker Hub token", &[url_safe(&["dckr_pat_", "dckr_oat_"], 27..=40)]),
    provider("doppler-token", "a Doppler token", &[marked(&["dp.pt.", "dp.st.", "dp.sa."], "-_.", 40..=80)]),
    provider("figma-token", "a Figma token", &[url_safe(&["figd_"], 40..=60)]),
    provider("github-token", "a GitHub token", &[
        plain(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], 36..=255),
        marked(&["github_pat_"], "_", 70..=255),
    ]),
    provider("gitlab-token", "a GitLab token", &[
        marked(&["glpat-", "gldt-", "glrt-", "glptt-", "gloas-"], "-_.", 20..=300),
    ]),
    provider("google-key", "a Google API key or client secret", &[
        url_safe(&["AIza"], 35..=35),
        url_safe(&["GOCSPX-"], 28..=28),
    ]),
    provider("grafana-token", "a Grafana token", &[
        marked(&["glsa_"], "_", 41..=41),
        marked(&["glc_"], "+/", 60..=400),
    ]),
    provider("groq-key", "a Groq API key", &[plain(&["gsk_"], 52..=52)]),
    provider("heroku-key", "a Heroku API key", &[url_safe(&["HRKU-"], 36..=60)]),
    provider("huggingface-token", "a Hugging Face token", &[plain(&["hf_"], 34..=40)]),
    provider("linear-key", "a Linear API key", &[plain(&["lin_api_"], 40..=40)]),
    provider("mailgun-key", "a Mailgun API key", &[labelled(&["MAILGUN_API_KEY", "api:key-"], 32..=32)]),
    provider("netlify-token", "a Netlify token", &[plain(&["nfp_"], 36..=36)]),
    provider("notion-token", "a Notion token", &[plain(&["ntn_"], 46..=46)]),
    provider("npm-token", "an npm token", &[plain(&["npm_"], 36..=36)]),
    provider("openrouter-key", "an OpenRouter API key", &[hex(&["sk-or-v1-"], 64)]),
    provider("openai-key", "an OpenAI or compatible API key", &[
        url_safe(&["sk-proj-", "sk-svcacct-", "sk-admin-"], 40..=250),
        plain(&["sk-"], 48..=48),
        hex(&["sk-"], 32),
    ]),
    provider("perplexity-key", "a Perplexity API key", &[plain(&["pplx-"], 48..=48)]),
    provider("planetscale-token", "a PlanetScale token", &[url_safe(&["pscale_tkn_", "pscale_pw_"], 32..=64)]),
    provider("postman-key", "a Postman API key", &[marked(&["PMAK-"], "-", 59..=59)]),
    provider("pulumi-token", "a Pulumi token", &[hex(&["pul-"], 40)]),
    provider("pypi-token", "a PyPI token", &[url_safe(&["pypi-AgE"], 60..=1000)]),
    provider("replicate-token", "a Replicate token", &[plain(&["r8_"], 37..=37)]),
    provider("rubygems-key", "a RubyGems API key", &[hex(&["rubygems_"], 48)]),
    provider("sendgrid-key", "a SendGrid API key", &[marked(&["SG."], "-_.", 66..=66)]),
    provider("sentry-token", "a Sentry token", &[hex(&["sntryu_"], 64), marked(&["sntrys_"], "+/=_", 100..=400)]),
    provider("shopify-token", "a Shopify token", &[hex(&["shpat_", "shpca_", "shppa_", "shpss_"], 32)]),
    provider("slack-token", "a Slack token or webhook's URL", &[
        marked(&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], "-", 30..=250).only_if(ends_jumbled),
        marked(&["hooks.slack.com/services/"], "/", 40..=60).only_if(ends_jumbled),
    ]),
    provider("square-token", "a Square token", &[url_safe(&["sq0atp-", "sq0csp-"], 22..=43)]),
    provider("stripe-key", "a Stripe secret key", &[
        plain(&["sk_live_", "rk_live_"], 24..=250),
        plain(&["whsec_"], 32..=64),
    ]),
    provider("supabase-token", "a Supabase token", &[hex(&["sbp_"], 40), url_safe(&["sb_secret_"], 31..=40)]),
    provider("tailscale-key", "a Tailscale key", &[
        marked(&["tskey-auth-", "tskey-api-", "tskey-client-"], "-", 30..=100),
    ]),
    provider("tencent-key", "a Tencent Cloud access key", &[plain(&["AKID"], 32..=32)]),
    provider("terraform-token", "a Terraform Cloud token", &[url_safe(&["atlasv1."], 60..=90)]),
    provider("twilio-token", "a Twilio auth token", &[labelled(&["TWILIO_AUTH_TOKEN"], 32..=32)]),
    provider("vault-token", "a Vault token", &[url_safe(&["hvs.", "hvb."], 24..=300)]),
    provider("xai-key", "an xAI API key", &[plain(&["xai-"], 80..=80)]),
];
