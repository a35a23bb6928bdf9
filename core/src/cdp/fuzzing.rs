use serde_json::Value;

use super::surrogates::mend_surrogates;

/// Sound JSON is left as it is, and any UTF-16 that a page holds is read as a lossy decoder reads it.
pub(crate) fn wire(input: &[u8]) {
    let mut mended = input.to_vec();
    mend_surrogates(&mut mended);
    assert!(mended == input || serde_json::from_slice::<Value>(input).is_err());

    let units: Vec<u16> = input.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
    let escapes: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
    let mut json = format!("\"{escapes}\"").into_bytes();
    mend_surrogates(&mut json);
    assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), String::from_utf16_lossy(&units));
}
