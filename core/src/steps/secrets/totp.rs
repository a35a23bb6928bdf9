//! Time-based one-time codes (RFC 6238).

use std::time::{SystemTime, UNIX_EPOCH};

use totp_lite::{Sha1, Sha256, Sha512, totp_custom};

use crate::error::{Error, Result};

pub(super) struct Totp {
    /// As it was written, which must be redacted too.
    pub seed: String,
    key: Vec<u8>,
    algorithm: fn(u64, u32, &[u8], u64) -> String,
    digits: u32,
    period: u64,
}

impl Totp {
    /// A base32 seed, or the `otpauth://totp/` address that a QR code holds.
    pub fn parse(text: &str) -> Result<Self> {
        let address = url::Url::parse(text)
            .ok()
            .filter(|url| url.scheme() == "otpauth" && url.host_str() == Some("totp"));
        let setting =
            |name: &str| Some(address.as_ref()?.query_pairs().find(|(key, _)| key == name)?.1.into_owned());
        let parse = || {
            let seed = if address.is_some() { setting("secret")? } else { text.to_owned() };
            let plain = seed.replace([' ', '-', '='], "").to_uppercase();
            let mut base32 = data_encoding::BASE32_NOPAD.specification();
            // Sites cut seeds to any length, and authenticators ignore the bits that are left over.
            base32.check_trailing_bits = false;
            let key = base32.encoding().ok()?.decode(plain.as_bytes()).ok().filter(|key| !key.is_empty())?;
            let algorithm = match setting("algorithm").map(|name| name.to_uppercase()).as_deref() {
                None | Some("SHA1") => totp_custom::<Sha1>,
                Some("SHA256") => totp_custom::<Sha256>,
                Some("SHA512") => totp_custom::<Sha512>,
                Some(_) => return None,
            };
            let digits = setting("digits")
                .map_or(Some(6), |it| it.parse().ok())
                .filter(|digits| (6..=9).contains(digits))?;
            let period =
                setting("period").map_or(Some(30), |it| it.parse().ok()).filter(|period| *period > 0)?;
            Some(Self { seed, key, algorithm, digits, period })
        };
        parse()
            .ok_or_else(|| Error::bad_input("a TOTP secret is a base32 seed, or an otpauth://totp/ address"))
    }

    /// The code, and when it runs out, in seconds since 1970.
    pub fn now(&self) -> (String, u64) {
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs());
        (self.at(seconds), (seconds / self.period + 1).saturating_mul(self.period))
    }

    fn at(&self, seconds: u64) -> String {
        (self.algorithm)(self.period, self.digits, &self.key, seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::Totp;

    /// RFC 6238, appendix B.
    #[test]
    fn codes_match_the_standards_vectors() {
        for (algorithm, length, codes) in [
            ("SHA1", 20, ["94287082", "07081804", "14050471", "89005924", "69279037", "65353130"]),
            ("SHA256", 32, ["46119246", "68084774", "67062674", "91819424", "90698825", "77737706"]),
            ("SHA512", 64, ["90693936", "25091201", "99943326", "93441116", "38618901", "47863826"]),
        ] {
            let seed = data_encoding::BASE32_NOPAD.encode(&b"1234567890".repeat(7)[..length]);
            let totp = Totp::parse(&format!("otpauth://totp/x?secret={seed}&digits=8&algorithm={algorithm}"))
                .unwrap();
            let times = [59, 1_111_111_109, 1_111_111_111, 1_234_567_890, 2_000_000_000, 20_000_000_000];
            assert_eq!(times.map(|time| totp.at(time)), codes);
        }
        assert_eq!(Totp::parse("gezd gnbv gy3t qojq gezd gnbv gy3t qojq").unwrap().at(59), "287082");
        assert!(Totp::parse("not base32!").is_err());
    }
}
