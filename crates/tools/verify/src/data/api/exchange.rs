//! Sends a request, and follows redirects one checked hop at a time.

use std::{error::Error as _, iter, sync::OnceLock};

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::{ApiUrl, Config, text};
use reqwest::{
    Client, Method, Response, StatusCode,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION},
    redirect,
};
use serde_json::{Map, Value};

pub const MAX_BODY: usize = 16 << 20;
const MAX_REDIRECTS: usize = 10;

pub struct Request {
    url: ApiUrl,
    method: Method,
    headers: HeaderMap,
    body: Option<String>,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub is_cut: bool,
    pub redirects: Vec<ApiUrl>,
}

impl Request {
    pub fn new(
        url: ApiUrl,
        method: &str,
        headers: &Map<String, Value>,
        body: Option<&Value>,
    ) -> Result<Self> {
        let as_text =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let method = Method::from_bytes(method.to_uppercase().as_bytes())
            .ok()
            .filter(|method| method != Method::CONNECT)
            .ok_or_else(|| Error::invalid(format!("Not an HTTP method: {method:?}")))?;
        let mut fields = HeaderMap::new();
        for (name, value) in headers.iter().filter(|(_, value)| !value.is_null()) {
            let field =
                HeaderName::try_from(name).ok().zip(HeaderValue::try_from(as_text(value)).ok());
            let (name, value) = field.ok_or_else(|| {
                Error::invalid(format!("Header {name:?} has a character that HTTP forbids"))
            })?;
            fields.try_append(name, value).map_err(|_| Error::invalid("Too many headers"))?;
        }
        let body = body.map(as_text);
        if let Some(body) = body.as_ref().filter(|_| !fields.contains_key(CONTENT_TYPE)) {
            let is_json = body.trim_start().starts_with(['{', '['])
                && serde_json::from_str::<Value>(body).is_ok();
            let kind = if is_json { "application/json" } else { "text/plain;charset=UTF-8" };
            fields.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
        }
        Ok(Self { url, method, headers: fields, body })
    }

    pub async fn send(mut self, config: &Config, expected_status: u64) -> Result<Reply> {
        let mut redirects = Vec::new();
        loop {
            self.check_is_not_appium(config)?;
            let mut request = client()?
                .request(self.method.clone(), self.url.url().clone())
                .headers(self.headers.clone());
            if let Some(body) = &self.body {
                request = request.body(body.clone());
            }
            let response = request.send().await.map_err(unreachable)?;
            let status = response.status();
            let goes_on = matches!(status.as_u16(), 301..=303 | 307 | 308)
                && u64::from(status.as_u16()) != expected_status
                && redirects.len() < MAX_REDIRECTS;
            match response.headers().get(LOCATION).filter(|_| goes_on) {
                Some(location) => {
                    self.follow(config, status, &String::from_utf8_lossy(location.as_bytes()))?
                }
                None => return read(response, redirects).await,
            }
            redirects.push(self.url.clone());
        }
    }

    fn follow(&mut self, config: &Config, status: StatusCode, location: &str) -> Result<()> {
        let target = self.url.redirect(config, location).map_err(|mut error| {
            error.message.push_str(&format!(" (where an HTTP {} led)", status.as_u16()));
            error
        })?;
        let becomes_get = match status {
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => self.method == Method::POST,
            _ => false,
        };
        if becomes_get {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        // Any header may be a credential for the first origin.
        if target.url().origin() != self.url.url().origin() {
            self.headers = self
                .headers
                .remove(CONTENT_TYPE)
                .map(|kind| (CONTENT_TYPE, kind))
                .into_iter()
                .collect();
        }
        self.url = target;
        Ok(())
    }

    /// Appium is on loopback too, and a POST to it would drive the device with no approval.
    fn check_is_not_appium(&self, config: &Config) -> Result<()> {
        let (url, appium) = (self.url.url(), &config.appium_server_url);
        let is_appium = url.port_or_known_default() == appium.port_or_known_default()
            && matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
        if is_appium && config.is_secure() && !matches!(self.method, Method::GET | Method::HEAD) {
            return Err(Error::refused("An API check cannot send commands to the Appium server")
                .next("Use the appium tools."));
        }
        Ok(())
    }
}

async fn read(mut response: Response, redirects: Vec<ApiUrl>) -> Result<Reply> {
    let mut body = Vec::new();
    while body.len() <= MAX_BODY
        && let Some(chunk) = response.chunk().await.map_err(unreachable)?
    {
        body.extend_from_slice(&chunk);
    }
    let headers = response
        .headers()
        .iter()
        .map(|(name, value)| (name.to_string(), text::decode(value.as_bytes())));
    Ok(Reply {
        status: response.status().as_u16(),
        headers: headers.collect(),
        is_cut: body.len() > MAX_BODY,
        body: text::decode(&body),
        redirects,
    })
}

fn unreachable(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let root = iter::successors(error.source(), |cause| (*cause).source()).last();
    Error::new(
        Code::EnvironmentMissing,
        root.map_or_else(|| error.to_string(), ToString::to_string),
    )
}

/// With no proxy, which would see hosts that the allowlist never admitted, and no pool, since a
/// server under test restarts between checks.
fn client() -> Result<&'static Client> {
    static CLIENT: OnceLock<Result<Client>> = OnceLock::new();
    let build = || {
        // This fails only when a provider is installed already.
        #[allow(deprecated, reason = "the other provider needs CMake and minutes to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let agent = concat!("MobiLoop/", env!("CARGO_PKG_VERSION"));
        let builder = Client::builder()
            .redirect(redirect::Policy::none())
            .no_proxy()
            .pool_max_idle_per_host(0);
        builder.user_agent(agent).build().map_err(Error::internal)
    };
    CLIENT.get_or_init(build).as_ref().map_err(Error::clone)
}
