//! Where a module's path leads: to a local file, or into Bicep's cache of registries and template
//! specs.

use std::rc::Rc;

use armplan_syntax::{Document, Source, Sources, join_path};

use crate::Options;

const PUBLIC_REGISTRY: &str = "mcr.microsoft.com";
const PUBLIC_SOURCES: &str = "https://raw.githubusercontent.com/Azure/bicep-registry-modules";
/// How far above a file its `bicepconfig.json` is looked for.
const CONFIG_LEVELS: usize = 24;

#[derive(Default)]
pub struct Located {
    /// Among the host's files.
    pub path: String,
    pub is_cached: bool,
    pub url: Option<String>,
    /// A registry's reference, without `br:`.
    pub module: Option<String>,
    /// The id of a template spec's version.
    pub spec: Option<String>,
}

/// Where `reference`, as written in the file `from`, leads. The error says what is wrong with it.
pub fn locate(
    sources: &Sources,
    options: &Options,
    from: &str,
    reference: &str,
) -> Result<Located, String> {
    let Some((scheme, rest)) = reference.split_once(':') else {
        return local(from, reference).map(|path| Located { path, ..Located::default() });
    };
    let (scheme, alias) =
        scheme.split_once('/').map_or((scheme, None), |(scheme, alias)| (scheme, Some(alias)));
    let setting = |name| setting(sources, from, &["moduleAliases", scheme, alias?, name]);
    let start = match (scheme, alias) {
        ("br" | "ts", None) => Some(Vec::new()),
        ("br", Some(alias)) => match setting("registry") {
            Some(registry) => Some([registry].into_iter().chain(setting("modulePath")).collect()),
            None => (alias == "public").then(|| vec![PUBLIC_REGISTRY.into(), "bicep".into()]),
        },
        ("ts", _) => setting("subscription")
            .zip(setting("resourceGroup"))
            .map(|(one, other)| vec![one, other]),
        _ => {
            return Err("a path is relative, or starts with `br:`, `br/ALIAS:`, `ts:` or \
                        `ts/ALIAS:`"
                .into());
        }
    };
    let no_alias = || {
        format!(
            "no `bicepconfig.json` at or above this file has the alias `{}`",
            alias.unwrap_or("")
        )
    };
    let full = [start.ok_or_else(no_alias)?, vec![rest.into()]].concat().join("/");
    let mut located = if scheme == "br" {
        in_registry(&full)
            .ok_or("expected `br:REGISTRY/PATH:TAG`, or `@sha256:DIGEST` in place of the tag")?
    } else {
        in_spec(&full).ok_or("expected `ts:SUBSCRIPTION/GROUP/NAME:VERSION`")?
    };
    let cache = if options.cache.is_empty() { "." } else { &options.cache };
    located.path = join_path("", &format!("{cache}/{scheme}/{}/main.json", located.path));
    Ok(located)
}

pub fn local(from: &str, path: &str) -> Result<String, String> {
    if path.is_empty() || path.starts_with('/') || path.contains(['\\', ':']) {
        return Err("a local path must be relative, with `/` between its parts".into());
    }
    Ok(join_path(from, path))
}

/// Parts become folders of the cache and of a URL, so none may lead elsewhere.
fn is_plain(part: &str) -> bool {
    !matches!(part, "" | "." | "..")
        && part.chars().all(|c| c.is_alphanumeric() || "-_.()".contains(c))
}

fn in_registry(full: &str) -> Option<Located> {
    let (registry, rest) = full.split_once('/')?;
    let (repository, version) = rest.rsplit_once(':')?;
    let (repository, folder) = match repository.strip_suffix("@sha256") {
        Some(repository) => (repository, format!("sha256#{version}")),
        None => (repository, tag_folder(version)),
    };
    if !registry.split(':').chain(repository.split('/')).chain([version]).all(is_plain) {
        return None;
    }
    // Only the verified modules have their sources in public, and only by tag.
    let is_public =
        registry == PUBLIC_REGISTRY && repository.starts_with("bicep/avm/") && !rest.contains('@');
    let public = if is_public { repository.strip_prefix("bicep/") } else { None };
    Some(Located {
        path: format!(
            "{}/{}/{folder}",
            registry.to_lowercase().replace(':', "$"),
            repository.replace('/', "$")
        ),
        is_cached: true,
        url: public.map(|module| format!("{PUBLIC_SOURCES}/{module}/{version}/{module}/main.json")),
        module: Some(full.into()),
        spec: None,
    })
}

/// Tags differ by case and some disks do not, so Bicep adds a mask of the capitals.
fn tag_folder(tag: &str) -> String {
    let capitals = tag.bytes().take(128).enumerate().filter(|(_, byte)| byte.is_ascii_uppercase());
    match capitals.fold(0u128, |mask, (index, _)| mask | 1 << index) {
        0 => format!("{tag}$"),
        mask => format!("{tag}${mask:x}"),
    }
}

fn in_spec(full: &str) -> Option<Located> {
    let (path, version) = full.rsplit_once(':')?;
    let [subscription, group, name] = path.split('/').collect::<Vec<_>>().try_into().ok()?;
    [subscription, group, name, version].into_iter().all(is_plain).then(|| Located {
        path: format!("{path}/{version}").to_lowercase(),
        is_cached: true,
        url: None,
        module: None,
        spec: Some(format!(
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Resources/\
             templateSpecs/{name}/versions/{version}"
        )),
    })
}

/// The nearest `bicepconfig.json`.
fn config(sources: &Sources, from: &str) -> Option<Rc<Source>> {
    let mut candidates = (0..CONFIG_LEVELS)
        .map(|level| join_path(from, &("../".repeat(level) + "bicepconfig.json")));
    Some(sources.get(candidates.find_map(|path| sources.load(&path).ok())?))
}

/// Where a path leads that is written in that file.
pub fn beside_config(sources: &Sources, from: &str, path: &str) -> Option<String> {
    Some(join_path(&config(sources, from)?.path, path))
}

/// A string from that file.
pub fn setting(sources: &Sources, from: &str, keys: &[&str]) -> Option<String> {
    let source = config(sources, from)?;
    let (document, _) = Document::parse(source.id, source.text.clone());
    keys.iter().try_fold(document.root(), |json, key| json.get(key))?.as_str().map(String::from)
}

/// `path` as the file `from` would name it.
pub fn relative(from: &str, path: &str) -> String {
    let folders: Vec<&str> =
        from.rsplit_once('/').map_or(Vec::new(), |(folder, _)| folder.split('/').collect());
    let shared =
        folders.iter().zip(path.split('/')).take_while(|(own, other)| *own == other).count();
    if shared == 0 && path.starts_with('/') {
        return path.into();
    }
    "../".repeat(folders.len() - shared)
        + &path.split('/').skip(shared).collect::<Vec<_>>().join("/")
}
