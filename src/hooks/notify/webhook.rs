//! Posts a notice to a chat service. The URL is a credential, so no message may hold any of it.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use super::channel::HELPER_DEADLINE;
use super::notice::{Notice, escape_markup};

pub const FORMATS: &[&str] = &["slack", "discord", "teams", "feishu", "ntfy", "json"];

const DOMAINS: &[(&str, &str)] = &[
    ("slack.com", "slack"),
    ("slack-gov.com", "slack"),
    ("discord.com", "discord"),
    ("discordapp.com", "discord"),
    ("webhook.office.com", "teams"),
    ("logic.azure.com", "teams"),
    ("api.powerplatform.com", "teams"),
    ("feishu.cn", "feishu"),
    ("larksuite.com", "feishu"),
    ("ntfy.sh", "ntfy"),
];

/// For a service behind a relay or on a company's own domain.
const PATHS: &[(&str, &str)] = &[
    ("/services/T", "slack"),
    ("/api/webhooks/", "discord"),
    ("/webhookb2/", "teams"),
    ("/open-apis/bot/v2/hook/", "feishu"),
];

pub fn url_in(variable: &str) -> Result<Uri> {
    let value = std::env::var(variable).ok().filter(|value| !value.trim().is_empty());
    let value = value.with_context(|| format!("{variable} is not set, so no webhook is called"))?;
    let is_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https"));
    let url = value.trim().parse().ok().filter(is_web);
    url.with_context(|| format!("{variable} does not hold an http or https URL"))
}

pub fn post(variable: &str, format: Option<&str>, notice: &Notice) -> Result<()> {
    let url = url_in(variable)?;
    let format = format.unwrap_or_else(|| format_of(&url));
    let request = agent().post(url);
    let sent = if format == "ntfy" {
        // A header would not carry a title in UTF-8.
        request.query("title", &notice.title).content_type("text/plain").send(&notice.body)
    } else {
        request.content_type("application/json").send(document(format, notice).to_string())
    };
    let mut response = sent.map_err(without_url)?;
    ensure!(response.status().is_success(), "the service answered {}", response.status());
    if format == "feishu" {
        // Feishu refuses with status 200 and a code.
        let answer = response.body_mut().read_to_vec().map_err(without_url)?;
        let code = serde_json::from_slice(&answer).ok().and_then(|it: Value| it["code"].as_i64());
        ensure!(code.unwrap_or(0) == 0, "Feishu answered with code {}", code.unwrap_or(0));
    }
    Ok(())
}

fn format_of(url: &Uri) -> &'static str {
    let host = format!(".{}", url.host().unwrap_or_default().to_lowercase());
    let by_domain = DOMAINS.iter().find(|(domain, _)| host.ends_with(&format!(".{domain}")));
    let by_path = || PATHS.iter().find(|(start, _)| url.path().starts_with(start));
    match by_domain.or_else(by_path) {
        Some((_, format)) => format,
        None if host.starts_with(".ntfy.") => "ntfy",
        None => "json",
    }
}

fn document(format: &str, Notice { title, body }: &Notice) -> Value {
    let both = format!("{title}\n{body}");
    match format {
        "slack" => json!({ "text": escape_markup(&both), "mrkdwn": false }),
        "discord" => {
            json!({ "content": escape_markdown(&both), "allowed_mentions": { "parse": [] } })
        }
        // `<at user_id="all">` would mention everyone, and text has no escapes.
        "feishu" => {
            json!({ "msg_type": "text", "content": { "text": both.replace("<at", "<\u{200b}at") } })
        }
        "teams" => {
            // A TextRun, unlike a TextBlock, is not read as Markdown.
            let line = |text: &str, weight: &str| {
                let run = json!({ "type": "TextRun", "text": text, "weight": weight });
                json!({ "type": "RichTextBlock", "inlines": [run] })
            };
            let card = json!({
                "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
                "type": "AdaptiveCard",
                "version": "1.2",
                "body": [line(title, "Bolder"), line(body, "Default")],
            });
            let attachment = json!({
                "contentType": "application/vnd.microsoft.card.adaptive",
                "contentUrl": null,
                "content": card,
            });
            json!({ "type": "message", "attachments": [attachment] })
        }
        _ => json!({ "title": title, "message": body, "text": both }),
    }
}

fn escape_markdown(text: &str) -> String {
    let escaped = |c: char| r"\*_~`|<>[#".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}

fn agent() -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[cfg(any(windows, target_os = "macos"))]
    let tls = tls.provider(ureq::tls::TlsProvider::NativeTls);
    #[cfg(not(any(windows, target_os = "macos")))]
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it cross-compiles")]
    let tls =
        tls.unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("hookbelt/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(HELPER_DEADLINE))
        .http_status_as_error(false)
        // A redirect would turn the POST into a GET, which then passes for a delivery.
        .max_redirects(0)
        .build()
        .into()
}

/// The library's own messages may quote the URL or its host.
fn without_url(error: ureq::Error) -> anyhow::Error {
    match error {
        ureq::Error::Timeout(_) => anyhow!("no answer within {} s", HELPER_DEADLINE.as_secs()),
        ureq::Error::HostNotFound => anyhow!("the host was not found"),
        ureq::Error::Io(error) if error.raw_os_error().is_some() => {
            anyhow!("the connection failed: {}", error.kind())
        }
        ureq::Error::ConnectProxyFailed(_) | ureq::Error::InvalidProxyUrl => {
            anyhow!("the proxy refused the connection")
        }
        _ => anyhow!("the connection failed: check the host's name and its certificate"),
    }
}

#[cfg(test)]
mod tests {
    use super::format_of;

    #[test]
    fn the_service_is_known_by_its_url() {
        for (url, format) in [
            ("https://hooks.slack.com/triggers/1", "slack"),
            ("https://canary.Discord.com/api/v10/webhooks/1/a", "discord"),
            ("https://prod-1.westus.logic.azure.com:443/workflows/1", "teams"),
            ("https://open.larksuite.com/open-apis/bot/v2/hook/1", "feishu"),
            ("https://ntfy.example.com/builds", "ntfy"),
            ("https://notslack.com/hook", "json"),
        ] {
            assert_eq!(format_of(&url.parse().unwrap()), format, "{url}");
        }
    }
}
