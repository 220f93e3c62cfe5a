use mobiloop_outcome::{Code, Error, Result};

use crate::Apk;

/// The APKs to install together on a device with these ABIs (best first): one base, then its
/// splits. Test APKs are left out unless there is nothing else.
pub fn choose<'a>(apks: &'a [Apk], device_abis: &[String]) -> Result<Vec<&'a Apk>> {
    let has_app = apks.iter().any(|apk| !apk.is_test());
    let (bases, splits): (Vec<&Apk>, Vec<&Apk>) =
        apks.iter().filter(|apk| !has_app || !apk.is_test()).partition(|apk| apk.split.is_none());
    let base = choose_base(&bases, device_abis)?;

    let (native, neutral): (Vec<&Apk>, Vec<&Apk>) = splits
        .into_iter()
        .filter(|split| split.application_id == base.application_id)
        .partition(|split| !split.abis.is_empty());
    let mut chosen = vec![base];
    chosen.extend(neutral);
    if !native.is_empty() {
        let abi = device_abis
            .iter()
            .find(|abi| native.iter().any(|split| split.abis.contains(abi)))
            .ok_or_else(|| no_fit(&native, device_abis))?;
        chosen.extend(native.iter().filter(|split| split.abis.contains(abi)));
    }
    Ok(chosen)
}

fn choose_base<'a>(bases: &[&'a Apk], device_abis: &[String]) -> Result<&'a Apk> {
    let Some(first) = bases.first() else {
        return Err(Error::invalid("No base APK was given; a split cannot be installed alone"));
    };
    if bases.iter().any(|apk| apk.application_id != first.application_id) {
        return Err(ambiguous(bases));
    }
    // The device's favourite ABI wins; then the APK made for it over a universal one.
    let rank = |apk: &Apk| match device_abis.iter().position(|abi| apk.abis.contains(abi)) {
        Some(position) => Some((position, apk.abis.len())),
        None => (apk.abis.is_empty() || device_abis.is_empty()).then_some((usize::MAX, 0)),
    };
    let best =
        bases.iter().filter_map(|apk| rank(apk)).min().ok_or_else(|| no_fit(bases, device_abis))?;
    let fitting: Vec<&Apk> = bases.iter().copied().filter(|apk| rank(apk) == Some(best)).collect();
    match fitting[..] {
        [only] => Ok(only),
        _ => Err(ambiguous(&fitting)),
    }
}

fn ambiguous(apks: &[&Apk]) -> Error {
    let candidates: Vec<String> =
        apks.iter().map(|apk| format!("{} ({})", apk.path.display(), apk.application_id)).collect();
    Error::new(Code::Ambiguous, format!("{} APKs fit the device equally", apks.len()))
        .next("Name one of them in apkPath.")
        .with("candidates", candidates)
}

fn no_fit(apks: &[&Apk], device_abis: &[String]) -> Error {
    let built: Vec<&str> = apks.iter().flat_map(|apk| &apk.abis).map(String::as_str).collect();
    let message = format!(
        "The device runs {}, but the app has native code only for {}",
        device_abis.join(", "),
        built.join(", ")
    );
    Error::new(Code::EnvironmentMissing, message).next("Build for one of the device's ABIs.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apk(name: &str, abis: &[&str]) -> Apk {
        Apk {
            path: name.into(),
            application_id: "com.example.app".into(),
            abis: abis.iter().map(|abi| abi.to_string()).collect(),
            split: name.starts_with("config.").then(|| name.into()),
            ..Apk::default()
        }
    }

    fn chosen(apks: &[Apk]) -> Result<Vec<&str>> {
        let abis = ["arm64-v8a".to_owned(), "armeabi-v7a".to_owned()];
        Ok(choose(apks, &abis)?.iter().map(|apk| apk.path.to_str().unwrap()).collect())
    }

    #[test]
    fn the_apk_for_the_best_abi_beats_a_universal_one() {
        let apks = [
            apk("v7", &["armeabi-v7a"]),
            apk("universal", &["arm64-v8a", "armeabi-v7a", "x86_64"]),
            apk("arm64", &["arm64-v8a"]),
        ];
        assert_eq!(chosen(&apks).unwrap(), ["arm64"]);
        assert_eq!(chosen(&apks[..2]).unwrap(), ["universal"]);
    }

    #[test]
    fn splits_follow_their_base_with_one_abi() {
        let apks = [
            apk("config.armeabi_v7a", &["armeabi-v7a"]),
            apk("config.arm64_v8a", &["arm64-v8a"]),
            apk("config.en", &[]),
            apk("base", &[]),
        ];
        assert_eq!(chosen(&apks).unwrap(), ["base", "config.en", "config.arm64_v8a"]);
        assert_eq!(chosen(&apks[..3]).unwrap_err().code, Code::InvalidArgument);
    }

    #[test]
    fn a_test_apk_is_chosen_only_when_alone() {
        let tests = Apk {
            application_id: "com.example.app.test".into(),
            instruments: Some("com.example.app".into()),
            ..apk("tests", &[])
        };
        let apks = [tests, apk("app", &[])];
        assert_eq!(chosen(&apks).unwrap(), ["app"]);
        assert_eq!(chosen(&apks[..1]).unwrap(), ["tests"]);
    }

    #[test]
    fn flavors_are_listed_and_never_guessed() {
        let error = chosen(&[apk("free", &[]), apk("paid", &[])]).unwrap_err();
        assert_eq!(error.code, Code::Ambiguous);
        assert_eq!(error.details["candidates"].as_array().unwrap().len(), 2);
    }

    #[test]
    fn a_foreign_abi_names_both_sides() {
        let error = chosen(&[apk("x86", &["x86_64"])]).unwrap_err();
        assert!(error.message.contains("arm64-v8a") && error.message.contains("x86_64"));
    }
}
