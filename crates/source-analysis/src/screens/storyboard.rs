//! Storyboard scenes and segues, and the xibs of controllers.

use super::{Map, Root};
use crate::files::{Role, stem};
use crate::model::Confidence::High;
use crate::outline::{Kind, Node};
use crate::project::{Place, Project};

const CONTAINERS: [&str; 3] = ["navigationController", "tabBarController", "splitViewController"];

/// The route key of the scene with this id, in the storyboard of `place`.
pub fn scene_key(place: &Place, id: &str) -> Vec<String> {
    vec![format!("@{}#{id}", stem(&place.file().path))]
}

pub fn find<'a>(project: &'a Project<'a>, map: &mut Map<'a>) {
    let (mut main, main_name) = (None, main_storyboard(project).unwrap_or("Main"));
    for file in project.files_of(Role::Storyboard) {
        let Some(document) = file.children().find(|node| node.kind == Kind::Element) else {
            continue;
        };

        if document.attribute("launchScreen") == Some("YES") {
            continue;
        }
        if file.file().path.ends_with(".xib") {
            xib(&document, map);
            continue;
        }
        for scene in document
            .within()
            .filter(|node| node.attribute("sceneMemberID") == Some("viewController"))
        {
            add_scene(&scene, map);
        }
        if let Some(initial) = document.attribute("initialViewController") {
            map.routes.forward(&scene_key(&file, ""), scene_key(&file, initial));
            main = main.or_else(|| {
                (stem(&file.file().path) == main_name).then(|| scene_key(&file, initial))
            });
        }
    }
    map.roots.extend(main.and_then(|keys| map.routes.find(&keys)).map(Root::Screen));
}

fn main_storyboard<'a>(project: &'a Project<'a>) -> Option<&'a str> {
    project.files_of(Role::Manifest).find_map(|info| {
        let mut texts =
            info.node.all().filter(|node| node.kind == Kind::Text && node.label.is_empty());
        texts.find(|key| key.is(&["UISceneStoryboardFile", "UIMainStoryboardFile"]))?;
        texts.next().map(|value| &*value.name)
    })
}

fn add_scene<'a>(scene: &Place<'a>, map: &mut Map<'a>) {
    let keys = scene_key(scene, scene.attribute("id").unwrap_or_default());
    let identifier = scene.attribute("storyboardIdentifier");
    let segues = || scene.node.all().filter(|node| &*node.name == "segue");
    let destination =
        |segue: &Node| scene_key(scene, segue.attribute("destination").unwrap_or_default());
    for segue in segues() {
        map.routes.forward(
            &Vec::from_iter(segue.attribute("identifier").map(str::to_owned)),
            destination(segue),
        );
    }
    if &*scene.name == "viewControllerPlaceholder" {
        let whole = scene.attribute("storyboardName").map(|name| format!("@{name}#"));
        return map.routes.forward(
            &keys,
            scene
                .attribute("referencedIdentifier")
                .map(str::to_owned)
                .or(whole)
                .into_iter()
                .collect(),
        );
    }
    if scene.is(&CONTAINERS) {
        let first = segues().find(|segue| {
            segue.attribute("relationship").is_some_and(|role| role != "detailViewController")
        });
        let keys: Vec<_> = keys.into_iter().chain(identifier.map(str::to_owned)).collect();
        return map.routes.forward(&keys, first.map(destination).unwrap_or_default());
    }
    let class = scene.attribute("customClass");
    let screen = match class.and_then(|name| scene.project.type_named(name, scene.decl)) {
        Some(decl) => map.add(&scene.project.place(decl), High),
        None => {
            let title = scene
                .all()
                .find(|node| &*node.name == "navigationItem")
                .unwrap_or(scene)
                .attribute("title");
            map.add_without_code(
                class.or(identifier).or(title).unwrap_or(&keys[0][1..]),
                scene.source(),
                High,
            )
        }
    };
    map.screens[screen].bodies.push(scene.clone());
    map.routes.alias(&keys, screen);
    map.routes.add(&Vec::from_iter(identifier.map(str::to_owned)), scene.source(), Some(screen));
}

fn xib<'a>(document: &Place<'a>, map: &mut Map<'a>) {
    let owner =
        document.all().find(|node| node.attribute("placeholderIdentifier") == Some("IBFilesOwner"));
    let class = owner.and_then(|owner| {
        document.project.type_named(owner.attribute("customClass")?, document.decl)
    });
    if let Some(screen) = class.and_then(|class| map.screen_of(class)) {
        map.screens[screen].bodies.push(document.clone());
    }
}
