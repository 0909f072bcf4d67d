//! Restores a Bicep module or extension from a registry by the OCI protocol, into Bicep's cache.

mod login;
mod session;

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use login::Logins;
use session::Session;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const TEMPLATE_LAYER: &str = "application/vnd.ms.bicep.module.layer.v1+json";
const TYPES_LAYER: &str = "application/vnd.ms.bicep.provider.layer.v1.tar+gzip";

/// A module whose digests have been verified.
pub struct Module {
    /// Its template or, of an extension, the archive of its types.
    pub contents: Vec<u8>,
    manifest: Vec<u8>,
}

/// `reference` is `HOST/PATH:TAG` or `HOST/PATH@sha256:DIGEST`, as the compiler has checked it.
/// `path` is where the compiler looks for it, which says whether it wants an extension.
pub fn pull(reference: &str, path: &str, logins: &Logins) -> Result<Module, String> {
    let (host, rest) = reference.split_once('/').ok_or("it names no registry")?;
    let (repository, version) =
        rest.split_once('@').or(rest.rsplit_once(':')).ok_or("it names no version")?;
    let mut session = Session::new(host, repository, logins);

    let reply = session.get(&format!("manifests/{version}"), MANIFEST)?;
    // A tag says nothing of its contents, so there the registry's own word must do.
    let pinned = Some(version).filter(|version| version.contains(':'));
    if let Some(digest) = pinned.or(reply.digest.as_deref()) {
        verify("manifest", &reply.bytes, digest)?;
    }
    let (layer, what) = match path.ends_with(".tgz") {
        true => (TYPES_LAYER, "extension"),
        false => (TEMPLATE_LAYER, "module"),
    };
    let digest = layer_digest(&reply.bytes, layer, what)?;
    let contents = session.get(&format!("blobs/{digest}"), "*/*")?.bytes;
    verify(what, &contents, &digest)?;
    Ok(Module { contents, manifest: reply.bytes })
}

fn layer_digest(manifest: &[u8], media_type: &str, what: &str) -> Result<String, String> {
    let manifest: Value =
        serde_json::from_slice(manifest).map_err(|_| "its manifest is no JSON")?;
    let mut layers = manifest["layers"].as_array().into_iter().flatten();
    let layer = layers.find(|layer| layer["mediaType"] == media_type);
    let digest = layer.and_then(|layer| layer["digest"].as_str());
    let digest = digest.ok_or_else(|| format!("it is no Bicep {what}"))?;
    // It becomes a part of an address.
    match digest.strip_prefix("sha256:") {
        Some(digits) if digits.chars().all(|c| c.is_ascii_hexdigit()) => Ok(digest.into()),
        _ => Err("its layer has no SHA-256 digest".into()),
    }
}

fn digest_of(bytes: &[u8]) -> String {
    format!("sha256:{:x}", Sha256::digest(bytes))
}

fn verify(what: &str, bytes: &[u8], expected: &str) -> Result<(), String> {
    if digest_of(bytes).eq_ignore_ascii_case(expected) {
        return Ok(());
    }
    Err(format!("the {what} that the registry sent does not have its digest"))
}

impl Module {
    /// Writes what Bicep looks for, so that it need not restore the module either. `path` is that
    /// of its contents, which comes last and whole, since that shows that the module is there.
    pub fn store(&self, path: &Path) -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join("manifest"), &self.manifest)?;
        let metadata = json!({"manifestDigest": digest_of(&self.manifest)});
        std::fs::write(folder.join("metadata"), metadata.to_string())?;
        let partial = folder.join(format!("partial.{}", std::process::id()));
        std::fs::write(&partial, &self.contents)?;
        std::fs::rename(partial, path)
    }
}
