//! A thread outside the sandbox, from which daemons start.
//!
//! A daemon outlives the server and serves other programs, so it must not inherit the server's
//! confinement. Landlock binds a thread and what it later creates; this one is made before.

use std::sync::{OnceLock, mpsc};

use tokio::runtime::Handle;
use tokio::sync::oneshot;

type Work = Box<dyn FnOnce() + Send>;

static THREAD: OnceLock<mpsc::Sender<Work>> = OnceLock::new();

/// Call before entering the sandbox, in a server whose tools start daemons.
pub fn keep_unconfined_thread() {
    THREAD.get_or_init(|| {
        let (sender, queue) = mpsc::channel::<Work>();
        std::thread::spawn(move || queue.into_iter().for_each(|work| work()));
        sender
    });
}

pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> std::io::Result<T> {
    let Some(thread) = THREAD.get() else { return work() };
    let (reply, result) = oneshot::channel();
    let runtime = Handle::current();
    // A failed send drops `reply`, which the await below reports.
    let _ = thread.send(Box::new(move || {
        let _entered = runtime.enter();
        let _ = reply.send(work());
    }));
    result.await.map_err(std::io::Error::other)?
}
