use crate::{App, arrows, fields, routes, screens, steps, texts};

#[test]
fn react_navigation_is_followed_through_barrels_aliases_wrappers_and_lazy_imports() {
    let app = "
import { SignIn } from '@/screens';
const Feed = React.lazy(() => import('./src/screens/feed'));
const Tabs = () => <Tab.Navigator><Tab.Screen name='Feed' component={Feed} /></Tab.Navigator>;
export default function App() {
  return (
    <NavigationContainer>
      <Stack.Navigator initialRouteName='SignIn'>
        <Stack.Screen name='Tabs' component={Tabs} />
        <Stack.Screen
          name='SignIn'
          component={SignIn}
        />
      </Stack.Navigator>
    </NavigationContainer>
  );
}";
    let sign_in = "
const Form = ({ navigation }) => {
  const { t } = useTranslation();
  const skip = useCallback(() => navigation.navigate('Tabs'), []);
  return (
    <View>
      <Text>
        Don&apos;t wait,
        sign in
      </Text>
      {/* <Text>Dead</Text> */}
      {name && <Text>Hi {name}</Text>}
      <TextInput testID='user' placeholder={t('auth:user.name')} />
      <TextInput testID='pass' secureTextEntry />
      <Pressable onPress={submit}><Text>Log in</Text></Pressable>
      <Button title='Skip' onPress={skip} />
    </View>
  );
};
export default connect(mapState)(Form);";
    let app = App::new(&[
        ("package.json", r#"{"dependencies": {"react-native": "0.80.0"}}"#),
        ("App.tsx", app),
        ("src/screens/index.ts", "export { default as SignIn } from './SignIn';"),
        ("src/screens/SignIn.js", sign_in),
        ("src/screens/feed/index.tsx", "export default () => <Text>Latest</Text>;"),
        ("src/locales/en/auth.json", r#"{"user": {"name": "User name"}}"#),
        ("src/locales/be@tarask/auth.json", r#"{"auth": {"user": {"name": "Імя"}}}"#),
        ("src/locales/ar/auth.json", r#"{"user": {"name": "اسم"}}"#),
    ]);
    let found = app.analyze();
    assert_eq!(screens(&found), ["Form", "feed"]);
    assert_eq!(found.first_screens, ["Form"]);
    assert_eq!(routes(&found), ["Feed = feed", "SignIn = Form", "Tabs = feed"]);
    assert_eq!(arrows(&found), ["Form > feed"]);
    assert_eq!(fields(&found), ["? #pass *", "User name #user"]);
    assert_eq!(
        texts(&found),
        ["Don't wait, sign in", "Hi {name} ~", "Latest", "Log in", "Skip", "User name"]
    );
    assert_eq!(steps(&app.plan(""), "tap-skip"), "wait Don't wait, sign in; tap Skip; wait Latest");
}

#[test]
fn expo_router_routes_are_the_files_under_app() {
    let found = App::new(&[
        ("src/app/_layout.tsx", "export default function Layout() { return <Stack><Stack.Screen name='(tabs)' /></Stack>; }"),
        ("src/app/(tabs)/index.tsx", "export default function Home() { return <Link href={`/post/${id}`}>Read</Link>; }"),
        ("src/app/post/[id].tsx", "export { Post as default } from '~/features/post';"),
        ("src/app/latest.ts", "export {default} from './post/[id]';"),
        ("src/app/hello+api.ts", "export default function handler() {}"),
        ("src/features/post.tsx", "export const Post = () => <Button onPress={() => router.replace({ pathname: '/' })} />;"),
    ])
    .analyze();
    assert_eq!(routes(&found), ["/ = Home", "/latest = Post", "/post/[id] = Post"]);
    assert_eq!(arrows(&found), ["Home > Post", "Post > Home"]);
    assert_eq!(found.first_screens, ["Home"]);
}

#[test]
fn the_object_form_of_a_navigator_gives_routes_too() {
    let code = "
function Start() { return <Text>Start</Text>; }
class Details extends React.Component { render() { return <Text>Details</Text>; } }
const Root = createNativeStackNavigator({ screens: { Start, More: { screen: Details } } });
const Navigation = createStaticNavigation(Root);
export default function App() { return <Navigation />; }";
    let found = App::new(&[("App.jsx", code)]).analyze();
    assert_eq!(routes(&found), ["More = Details", "Start = Start"]);
    assert_eq!(found.first_screens, ["Start"]);
}

#[test]
fn a_screen_whose_hook_may_redirect_is_not_asserted() {
    let code = "
const useSession = () => { useEffect(() => { if (!token) navigation.replace('Login'); }, []); };
const Home = () => { useSession(); return <View><Text>Inbox</Text><Button title='Write' /></View>; };
export default () => <Stack.Navigator><Stack.Screen name='Home' component={Home} /></Stack.Navigator>;";
    let launch = |code: &str| steps(&App::new(&[("App.tsx", code)]).plan(""), "launch-smoke");
    assert_eq!(launch(code), "observe");
    assert_eq!(launch(&code.replace("useSession();", "")), "wait Inbox; wait Write");
}

#[test]
fn only_the_folder_of_the_outermost_layout_holds_routes_and_message_ids_are_resolved() {
    let found = App::new(&[
        ("app/routes/_layout.tsx", "export default () => <Stack />;"),
        ("app/routes/login.tsx", "export default function Login() { return <Input placeholder={intl.formatMessage({id: 'user', defaultMessage: 'Name'})} />; }"),
        ("app/components/badge.tsx", "import { router } from 'expo-router'; export default () => <Text tx='badge:new' />;"),
        ("app/i18n/en.json", r#"{"user": "User name", "badge": {"new": "New"}}"#),
    ])
    .analyze();
    assert_eq!(routes(&found), ["/login = Login"]);
    assert_eq!(texts(&found), ["New", "User name"]);
}
