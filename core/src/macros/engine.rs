//! QuickJS, with nothing in it but the language, the `page` script and one function that asks the host.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Module, Object, Runtime, Value};

use crate::model::limits::{MACRO_MEMORY, MACRO_STACK};

/// Much more than the code's own calls may take, for the engine's frames that are not counted.
pub(super) const THREAD_STACK: usize = 16 << 20;
/// How often code may swallow its interruption, as a promise's executor does, before it is left asleep.
const INTERRUPTIONS: usize = 10_000;

macro_rules! modules {
    ($($name:literal)*) => { [$((concat!($name, ".js"), include_str!(concat!("script/", $name, ".js")))),*] };
}

/// Each after those that it imports.
const MODULES: &[(&str, &str)] =
    &modules!("host" "calls" "clock" "selectors" "query" "finder" "input" "locator" "page");
const MAIN: &str = include_str!("script/main.js");

/// Runs a program, given as JSON. Its end is told to `ask`, unless `stop` is raised or the engine fails.
pub(super) fn run(
    program: &str,
    stop: &Arc<AtomicBool>,
    ask: impl Fn(String) -> String + 'static,
) -> rquickjs::Result<()> {
    let runtime = Runtime::new()?;
    runtime.set_memory_limit(MACRO_MEMORY);
    runtime.set_max_stack_size(MACRO_STACK);
    let (stopped, mut interruptions) = (stop.clone(), 0);
    runtime.set_interrupt_handler(Some(Box::new(move || {
        interruptions += usize::from(stopped.load(Ordering::Relaxed));
        if interruptions > INTERRUPTIONS {
            loop {
                std::thread::park();
            }
        }
        interruptions > 0
    })));
    runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
    Context::full(&runtime)?.with(|ctx| {
        let main = load(&ctx, ask)?;
        let _ = ctx.store_userdata(main.get::<_, Function>("noteRejection")?);
        main.get::<_, Function>("start")?.call::<_, ()>((program,))?;
        let idle: Function = main.get("idle")?;
        loop {
            ctx.drain_jobs().map_err(|_| rquickjs::Error::Exception)?;
            if stop.load(Ordering::Relaxed) || !idle.call::<_, bool>(())? {
                return Ok(());
            }
        }
    })
}

fn load<'js>(ctx: &Ctx<'js>, ask: impl Fn(String) -> String + 'static) -> rquickjs::Result<Object<'js>> {
    // It could put the thread to sleep where no interruption reaches it.
    ctx.globals().remove("Atomics")?;
    ctx.globals().set("askHost", Function::new(ctx.clone(), ask)?)?;
    ctx.globals().set("compile", Function::new(ctx.clone(), compile)?)?;
    for (name, source) in MODULES {
        Module::declare(ctx.clone(), *name, *source)?;
    }
    let (main, evaluated) = Module::declare(ctx.clone(), "main.js", MAIN)?.eval()?;
    evaluated.finish::<()>()?;
    main.namespace()
}

/// Evaluates source under the file name by which stack traces tell the macro's lines from ours.
fn compile(ctx: Ctx<'_>, source: String) -> rquickjs::Result<Value<'_>> {
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some("macro".to_owned()));
    ctx.eval_with_options(source, options)
}

fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, is_handled: bool) {
    let note = ctx.userdata::<Function>().map(|note| note.clone());
    if note.is_some_and(|note| note.call::<_, ()>((promise, reason, is_handled)).is_err()) {
        ctx.catch();
    }
}
