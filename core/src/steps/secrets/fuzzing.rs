use super::spellings::KnownSecrets;
use super::totp::Totp;

/// A secrets file, any of whose values may be the seed of one-time codes.
pub(crate) fn secrets(input: &[u8]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    for secret in super::file::read(file.path()).unwrap_or_default().values() {
        let code = Totp::parse(&secret.value).map(|totp| totp.now());
        assert!(code.into_iter().all(|code| (6..=9).contains(&code.0.len())));
    }
}

/// A secret, and on the next lines a text that it is then put into.
pub(crate) fn redaction(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let Some((secret, text)) = input.split_once('\n').filter(|(secret, _)| (6..40).contains(&secret.len()))
    else {
        return;
    };
    let mut redactor = KnownSecrets::default();
    redactor.add("pass", secret);
    let redacted = redactor.redact(&[text, secret, text].concat());
    let shown: Vec<&str> = redacted.split("${SECRET:pass}").collect();
    assert!(shown.len() > 1 && shown.iter().all(|part| !part.contains(secret)), "{redacted}");
}
