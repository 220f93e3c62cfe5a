//! Expo Router, whose routes are the files under `app`.

use super::react_native::{add_component, is_script};
use super::{Map, Root, component};
use crate::files::stem;
use crate::model::Confidence::High;
use crate::outline::{Kind, Node};
use crate::project::{Place, Project};

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let files: Vec<_> = project
        .places()
        .take(project.files.len())
        .filter(|file| is_script(file.file().role))
        .collect();
    let Some(root) = files.iter().filter_map(routes_folder).min_by_key(|folder| folder.len())
    else {
        return;
    };
    for file in &files {
        let Some(path) = file.file().path.strip_prefix(root) else { continue };
        let name = stem(path);
        let is_redirect =
            |node: &&Node| node.kind == Kind::Element && node.is(&["Redirect", "Protected"]);
        if name == "_layout" {
            let moves = |node: &&Node| {
                node.kind == Kind::Call
                    && node.is(&["replace"])
                    && node.path().starts_with("router")
            };
            if let Some(rule) = file.node.all().find(|node| is_redirect(node) || moves(node)) {
                map.guard.get_or_insert_with(|| file.at(rule).source());
            }
            continue;
        }
        let is_special = name.ends_with("+api")
            || name.ends_with(".web")
            || name.starts_with('+') && name != "+not-found";
        let Some(exported) = file.export("default").filter(|_| !is_special) else { continue };
        let view = component(&exported).unwrap_or(exported);
        let segments = || {
            let path = path.rsplit_once('.').map_or(path, |(path, _)| path);
            path.trim_end_matches(".native").split('/').filter(|segment| *segment != "index")
        };
        let url = |segments: Vec<&str>| format!("/{}", segments.join("/"));
        let keys = [
            url(segments().filter(|segment| !segment.starts_with('(')).collect()),
            url(segments().collect()),
        ];
        let only_redirects = view.all().any(|node| is_redirect(&node))
            && view.all().filter(|node| node.kind == Kind::Element).all(|node| is_redirect(&node));
        if only_redirects {
            let to = view
                .within()
                .filter_map(|part| part.argument(&["href"])?.phrase())
                .map(|href| href.text);
            map.routes.forward(&keys, to.collect());
            map.guard.get_or_insert_with(|| view.source());
            continue;
        }
        let screen = add_component(&view, High, map);
        map.routes.add(&keys, file.source(), Some(screen));
    }
    map.roots.extend(map.routes.find(&["/".to_owned()]).map(Root::Screen));
}

/// The `app/` folder that this file shows to hold routes.
fn routes_folder<'a>(file: &Place<'a>) -> Option<&'a str> {
    let path = &file.file().path;
    let uses_router = || {
        file.of_kind(Kind::Import).any(|import| import.children[0].name.starts_with("expo-router"))
    };
    let start = if path.starts_with("app/") { 0 } else { path.rfind("/app/")? + 1 };
    let start = path
        .rfind("/app/")
        .filter(|_| stem(path) == "_layout" && path.contains("src/app/"))
        .map_or(start, |at| at + 1);
    (stem(path) == "_layout" || uses_router()).then(|| &path[..start + "app/".len()])
}
