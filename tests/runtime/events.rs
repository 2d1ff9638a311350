use crate::kernels::Churn;
use crate::queues::{churned, rounds};
use crate::support::{assert_error, queue};
use cl_kernels::*;
use std::sync::Arc;
use std::task::{Context, Poll, Wake};
use std::thread::{self, Thread};
use std::time::Instant;

/// An executor that sleeps until it is woken.
fn block_on<F: Future>(future: F) -> F::Output {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = Arc::new(Unpark(thread::current())).into();
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn launches_and_transfers_can_be_awaited() -> Result<()> {
    let queue = queue();
    let rounds = rounds(&queue);
    let mut values = Buffer::zeroed(&queue, 1)?;
    let result = block_on(async {
        let host = values.start_write(vec![5])?.await?;
        Churn::new(&queue).rounds(rounds).values(&mut values).launch_with_event(global![1])?.await?;
        values.start_read(host)?.await
    })?;
    assert_eq!(result, [churned(5, rounds)]);
    Ok(())
}

#[test]
fn device_time_needs_a_profiling_queue() -> Result<()> {
    let plain = queue();
    let profiled = Queue::with_profiling(plain.device())?;
    let mut values = Buffer::zeroed(&plain, 4099)?;
    let mut launch = |queue| Churn::new(queue).rounds(1).values(&mut values).launch_with_event(global![4099]);
    let start = Instant::now();
    let event = launch(&profiled)?;
    let time = event.device_time()?;
    assert!(event.is_done() && !time.is_zero() && time <= start.elapsed(), "{time:?}");
    assert_error(launch(&plain)?.device_time(), &["Queue::with_profiling"]);
    Ok(())
}
