use std::time::{Duration, Instant};

use rmcp::model::ProgressNotificationParam;
use rmcp::service::{RequestContext, RoleServer};
use tokio::sync::watch;

/// The least time between two notifications; a call that ends sooner sends none.
const PACE: Duration = Duration::from_millis(300);
/// Hosts with an idle limit reset it on progress, so silence is broken.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Forwards a call's progress, if the request asked for it. Never ends.
pub async fn forward(context: &RequestContext<RoleServer>, mut messages: watch::Receiver<String>) {
    if let Some(token) = context.meta.get_progress_token() {
        let started = Instant::now();
        loop {
            tokio::time::sleep(PACE).await;
            let _ = tokio::time::timeout(HEARTBEAT, messages.changed()).await;
            let mut progress =
                ProgressNotificationParam::new(token.clone(), started.elapsed().as_secs_f64());
            let message = mobiloop_policy::redact::text(&messages.borrow_and_update()).into_owned();
            progress.message = Some(message).filter(|message| !message.is_empty());
            if context.peer.notify_progress(progress).await.is_err() {
                break;
            }
        }
    }
    std::future::pending().await
}
