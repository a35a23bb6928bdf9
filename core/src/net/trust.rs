//! The authorities whose certificates are accepted.

use std::sync::Arc;

use once_cell::sync::Lazy;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use rustls_pki_types::CertificateDer;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// The system's, for which `SSL_CERT_FILE` and `SSL_CERT_DIR` stand if they are set, and Mozilla's, since a bare
/// container has none.
static ROOTS: Lazy<Vec<CertificateDer<'static>>> = Lazy::new(|| {
    let system = rustls_native_certs::load_native_certs();
    system.errors.iter().for_each(|error| tracing::warn!(%error, "some certificates were not read"));
    [&system.certs, webpki_root_certs::TLS_SERVER_ROOT_CERTS].concat()
});

#[allow(deprecated, reason = "it lacks only post-quantum secrecy, and the alternative is slow to build")]
fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// For HTTP. `extra` is trusted besides the usual authorities.
pub(crate) fn tls(extra: Option<&CertificateDer>) -> TlsConfig {
    let usual = ROOTS.iter().map(|root| Certificate::from_der(root));
    let roots = usual.chain(extra.map(|it| Certificate::from_der(it).to_owned()));
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(cryptography())
        .root_certs(RootCerts::from(roots))
        .build()
}

/// The same for a bare socket.
pub(super) fn for_sockets() -> Result<ClientConfig, rustls::Error> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(ROOTS.iter().map(|root| root[..].into()));
    let config = ClientConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions()?;
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}
