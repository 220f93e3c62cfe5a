//! Which library views are known to show what they are given.

use crate::outline::Node;

/// Anything not listed may hide, defer or page its children, so they do not count as certain.
#[rustfmt::skip]
const PLAIN: &[&str] = &[
    // Flutter
    "Scaffold", "CupertinoPageScaffold", "AppBar", "CupertinoNavigationBar", "SliverAppBar", "Column", "Row", "Center", "Padding",
    "Container", "SizedBox", "Expanded", "Flexible", "Align", "SafeArea", "SingleChildScrollView", "ListView", "Form", "Card",
    "Material", "Stack", "Positioned", "Wrap", "ConstrainedBox", "DecoratedBox", "ColoredBox", "FittedBox", "IntrinsicHeight",
    "AutofillGroup", "Builder", "LayoutBuilder", "Consumer", "BlocBuilder", "BlocListener", "BlocConsumer", "Obx", "PopScope",
    "WillPopScope", "GestureDetector", "Semantics", "Hero", "ProviderScope", "AnnotatedRegion", "ListenableBuilder",
    // React Native
    "View", "SafeAreaView", "ScrollView", "KeyboardAvoidingView", "KeyboardAwareScrollView", "Fragment", "ImageBackground",
    "TouchableWithoutFeedback", "GestureHandlerRootView", "NavigationContainer", "StrictMode",
    // Compose
    "Box", "Surface", "TopAppBar", "CenterAlignedTopAppBar", "ElevatedCard", "BoxWithConstraints", "setContent",
    // SwiftUI
    "VStack", "HStack", "ZStack", "Group", "List", "Section", "NavigationStack", "NavigationView", "GeometryReader",
    // Android layouts
    "LinearLayout", "LinearLayoutCompat", "FrameLayout", "RelativeLayout", "ConstraintLayout", "CoordinatorLayout", "AppBarLayout",
    "TableLayout", "TableRow", "GridLayout", "NestedScrollView", "CardView", "MaterialCardView", "TextInputLayout", "merge", "layout",
    "Toolbar", "MaterialToolbar",
    // Storyboards
    "document", "objects", "viewController", "view", "subviews", "stackView", "scrollView", "navigationItem",
];

/// Arguments whose views are off screen until something happens.
const LATER: [&str; 9] = [
    "drawer",
    "endDrawer",
    "bottomSheet",
    "drawerContent",
    "sheetContent",
    "snackbarHost",
    "fallback",
    "errorBuilder",
    "itemBuilder",
];

pub fn is_plain(view: &Node) -> bool {
    let class = view.chain().find(|node| node.is_capitalized()).unwrap_or(view);

    view.is(PLAIN) || class.ends_with(&["Provider", "Theme"])
}

pub fn shows_later(argument: &Node) -> bool {
    LATER.contains(&&*argument.label)
}

/// A view that is there to hide what it holds, for now or until it is asked for.
pub fn hides(view: &Node) -> bool {
    view.attribute("visibility").is_some_and(|value| value != "visible")
        || view.attribute("hidden") == Some("YES")
        || view.ends_with(&[
            "Visibility",
            "Offstage",
            "Modal",
            "Dialog",
            "Sheet",
            "Menu",
            "menu",
            "Drawer",
            "ForEach",
        ])
}

/// In a storyboard, whether one of the views that are drawn later lies over the middle of this one.
pub fn is_overlaid(view: &Node, later: &[Node]) -> bool {
    const COMPARED: usize = 200;
    let frame = |view: &Node| {
        let rect = view.children.iter().find(|part| part.attribute("key") == Some("frame"))?;
        let number = |name| rect.attribute(name)?.parse::<f64>().ok();
        Some((number("x")?, number("y")?, number("width")?, number("height")?))
    };
    let Some((x, y, width, height)) = frame(view) else { return false };
    let (x, y) = (x + width / 2.0, y + height / 2.0);
    // A clear button over a label is a common way to make it tappable.
    let mut covers = later
        .iter()
        .take(COMPARED)
        .filter(|other| !other.is(&["button"]) && !hides(other))
        .filter_map(frame);
    covers.any(|(left, top, width, height)| {
        (left..left + width).contains(&x) && (top..top + height).contains(&y)
    })
}
