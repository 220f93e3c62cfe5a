//! Expo Router, whose routes are the files under `app`.

use super::react_native::{add_component, is_script};
use super::{Map, Root, component};
use crate::files::stem;
use crate::model::Confidence::High;
use crate::outline::{Kind, Node};
use crate::project::{Place, Project};

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let mut files: Vec<_> = project
        .places()
        .take(project.files.len())
        .filter(|file| is_script(file.file().role))
        .collect();
    let Some(root) = routes_folder(&files) else {
        return;
    };
    // Of several groups with an index, the outermost file gets the path.
    files.sort_by_key(|file| file.file().path.matches('/').count());
    let mut has_index = false;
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
        if keys[0] == "/" && std::mem::replace(&mut has_index, true) {
            map.guard.get_or_insert_with(|| file.source());
        }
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

/// The folder of the outermost layout, which an app may move. Without any layout it is `app`.
fn routes_folder<'a>(files: &[Place<'a>]) -> Option<&'a str> {
    let paths = || files.iter().map(|file| (file, file.file().path.as_str()));
    let of_layout = paths().filter(|(_, path)| stem(path) == "_layout").map(|(_, path)| {
        let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
        folder.find("/(").map_or(folder, |group| &folder[..=group])
    });
    let uses_router = |file: &Place| {
        file.of_kind(Kind::Import).any(|import| import.children[0].name.starts_with("expo-router"))
    };
    let of_index = paths()
        .filter(|(file, path)| stem(path) == "index" && uses_router(file))
        .filter_map(|(_, path)| {
            let folder = &path[..=path.rfind('/')?];
            (folder == "app/" || folder.ends_with("/app/")).then_some(folder)
        });
    of_layout.chain(of_index).min_by_key(|folder| folder.len())
}
