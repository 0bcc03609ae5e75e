//! Running async work from code that blocks.

/// Runs `work` on this thread. A name lookup that hangs cannot be cancelled, so none is waited for afterwards.
pub fn block_on<T>(work: impl Future<Output = T>) -> std::io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(outcome)
}
