//! The `Fetch` domain, which holds requests and their answers, and the `IO` domain, which reads a held answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::network::{Content, Request};
use super::{commands, params, received};

commands! {
    /// With no patterns, it holds every request.
    #[derive(Default)]
    Enable = "Fetch.enable" { patterns?: Vec<RequestPattern>, handle_auth_requests: bool };
    Disable = "Fetch.disable" {};
    #[derive(Default)]
    ContinueRequest = "Fetch.continueRequest" {
        request_id: String,
        method?: String,
        headers?: Vec<Header>,
        /// In base64.
        post_data?: String,
    };
    ContinueResponse = "Fetch.continueResponse" { request_id: String, response_code?: u16, response_headers: Vec<Header> };
    ContinueWithAuth = "Fetch.continueWithAuth" { request_id: String, auth_challenge_response: AuthResponse };
    FailRequest = "Fetch.failRequest" { request_id: String, error_reason: &'static str };
    FulfillRequest = "Fetch.fulfillRequest" {
        request_id: String,
        response_code: u16,
        response_headers: Vec<Header>,
        /// In base64.
        body: String,
    };
    TakeResponseBodyAsStream = "Fetch.takeResponseBodyAsStream" { request_id: String } -> Stream;
    Read = "IO.read" { handle: String, size: usize } -> Chunk;
}

params! {
    #[derive(Default)]
    RequestPattern { url_pattern?: String, resource_type?: &'static str, request_stage?: Stage }
}

received! {
    Stream { stream: String }
    Chunk { #[serde(flatten)] content: Content, eof: bool }
    /// A request, or its answer, that the browser is holding.
    RequestPaused = "Fetch.requestPaused" {
        request_id: String,
        request: Request,
        #[serde(default)]
        frame_id: String,
        resource_type: String,
        /// Its id in the `Network` domain.
        #[serde(default)]
        network_id: String,
        redirected_request_id: Option<String>,
        response_status_code: Option<u16>,
        response_error_reason: Option<String>,
        #[serde(default)]
        response_headers: Vec<Header>,
    }
    AuthRequired = "Fetch.authRequired" { request_id: String, auth_challenge: AuthChallenge }
    AuthChallenge { source: Option<String>, origin: String }
}

#[derive(Serialize)]
pub(crate) enum Stage {
    Request,
    Response,
}

#[derive(Serialize)]
#[serde(tag = "response")]
pub(crate) enum AuthResponse {
    CancelAuth,
    ProvideCredentials { username: String, password: String },
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Header")]
pub(crate) struct Header {
    pub name: String,
    pub value: String,
}

pub(crate) fn header<'a>(headers: &'a [Header], name: &str) -> Option<&'a str> {
    headers.iter().find(|header| header.name.eq_ignore_ascii_case(name)).map(|header| header.value.as_str())
}

impl ContinueRequest {
    pub fn unchanged(request_id: String) -> Self {
        Self { request_id, ..Self::default() }
    }
}

impl FailRequest {
    /// An aborted navigation leaves the page as it was, where any other reason shows an error page.
    pub fn abort(request_id: String) -> Self {
        Self { request_id, error_reason: "Aborted" }
    }
}

impl RequestPaused {
    /// Whether the request has left, and what is held is what came of it.
    pub fn is_answered(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }

    /// Where the answer redirects to.
    pub fn location(&self) -> Option<&str> {
        let is_redirect = matches!(self.response_status_code, Some(301..=303 | 307 | 308));
        header(&self.response_headers, "location").filter(|_| is_redirect)
    }
}
