//! Names a certificate as the browser's command line does.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

fn problem(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("browser.trusted_certificate: {}: {cause}", file.display()))
}

/// The file's first certificate.
pub(crate) fn trusted_certificate(file: &Path) -> Result<CertificateDer<'static>> {
    let bytes = std::fs::read(file).map_err(|error| problem(file, error))?;
    let pem = CertificateDer::from_pem_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
    Ok(pem.unwrap_or_else(|_| bytes.into()))
}

/// The SHA-256 of the public key of the file's first certificate, in base64.
pub(super) fn key_hash(file: &Path) -> Result<String> {
    let der = trusted_certificate(file)?;
    let certificate = webpki::EndEntityCert::try_from(&der).map_err(|_| {
        problem(file, "this is not an X.509 v3 certificate. Give the server's own, as PEM or DER.")
    })?;
    Ok(BASE64_STANDARD.encode(Sha256::digest(certificate.subject_public_key_info())))
}
