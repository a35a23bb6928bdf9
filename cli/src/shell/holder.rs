//! The background process. It ends when it is closed, when it has been idle, at a signal, or if its link goes.

use std::fs;
use std::io::{self, BufReader, Read};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Parser;
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;
use wellworn::{Cancel, Code, Image, Reply, Session, Toolset};
use wellworn_bridge::{PANICKED, Worker};

use super::message::{self, Answer, Greeting, Request, Started, Words};
use super::{link_to, take_turn};
use crate::args::{Cli, Command};
use crate::{CommandResult, Failure, Status, private_socket};

/// How often it looks for what sends no event: a signal, and the loss of its link.
const GLANCE: Duration = Duration::from_millis(250);

enum Event {
    Connected(UnixStream),
    Asked(Request, Cancel, UnixStream),
    Left,
}

struct Holder {
    session: Arc<Session>,
    words: Words,
    idle_timeout: Duration,
    may_show: bool,
    link: PathBuf,
    socket: PathBuf,
    folder: TempDir,
}

/// The command that starts it holds the home's lock until it has answered.
pub fn hold() -> CommandResult {
    // It must outlive the terminal, and not hear that one's Ctrl-C.
    let _ = rustix::process::setsid();
    let started = Holder::start(message::read(&mut io::stdin().lock()).unwrap_or_default());
    let told: Started = started.as_ref().map(drop).map_err(|failure| (failure.code, failure.message.clone()));
    let _ = message::write(io::stdout(), &told);
    let (holder, listener) = started?;
    holder.serve(listener).map_err(cannot_listen)?;
    Ok((Value::Null, Status::Done))
}

fn cannot_listen(error: io::Error) -> Failure {
    Failure::new(
        Code::Storage,
        format!("the session cannot listen: {error}. Check /tmp and the home folder."),
    )
}

impl Holder {
    fn start(words: Words) -> Result<(Self, UnixListener), Failure> {
        let misused =
            || Failure::new(Code::BadInput, "this is for Wellworn's own use. Run `wellworn open URL`.");
        let cli = Cli::try_parse_from(&words).map_err(|_| misused())?;
        let Command::Shell(command) = &cli.command else { return Err(misused()) };
        let (start, mut config) = (command.start().ok_or_else(misused)?, cli.config());
        start.grants.restrict(&mut config);
        let (may_show, session) = (config.policy.live_view, Arc::new(Session::new(config)?));
        let (listener, folder, socket) = private_socket::bind().map_err(cannot_listen)?;
        let link = link_to(session.home(), command.name());
        std::os::unix::fs::symlink(&socket, &link).map_err(cannot_listen)?;
        Ok((
            Self { session, words, idle_timeout: start.idle_timeout(), may_show, link, socket, folder },
            listener,
        ))
    }

    fn serve(self, listener: UnixListener) -> io::Result<()> {
        let ((tell, events), (worker, thread)) = (mpsc::channel(), Worker::start()?);
        let connected = tell.clone();
        thread::spawn(move || {
            listener.incoming().flatten().try_for_each(|it| connected.send(Event::Connected(it)))
        });
        let closer = self.run_until_over(&tell, &events, &worker);
        drop((events, worker));
        let _ = thread.join();
        let turn = take_turn_if_there(self.session.home());
        if self.has_link() {
            let _ = fs::remove_file(&self.link);
        }
        drop((turn, self));
        // Only now, so that `close` returns to a machine with nothing left on it.
        closer?.map_or(Ok(()), |it| {
            message::write(&it, &Answer { text: "closed".to_owned(), ..Answer::default() })
        })
    }

    fn has_link(&self) -> bool {
        fs::read_link(&self.link).is_ok_and(|socket| socket == self.socket)
    }

    /// Gives the connection that asked it to close, if one did.
    fn run_until_over(
        &self,
        tell: &Sender<Event>,
        events: &Receiver<Event>,
        worker: &Worker,
    ) -> io::Result<Option<UnixStream>> {
        let is_signalled = Arc::new(AtomicBool::new(false));
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, is_signalled.clone())?;
        }
        let (mut callers, mut calls, mut since) = (0_usize, Vec::<Cancel>::new(), Instant::now());
        let closer = loop {
            match events.recv_timeout(GLANCE) {
                _ if is_signalled.load(Ordering::Relaxed) => break None,
                Ok(Event::Connected(stream)) => {
                    callers += 1;
                    let (greeting, tell) =
                        (Greeting { pid: std::process::id(), words: self.words.clone() }, tell.clone());
                    thread::spawn(move || {
                        attend(&stream, &greeting, &tell);
                        tell.send(Event::Left)
                    });
                }
                Ok(Event::Asked(Request::Close, _, stream)) => break Some(stream),
                Ok(Event::Asked(Request::Call { tool, params }, cancel, stream)) => {
                    calls.retain(|call| !call.is_cancelled());
                    calls.push(cancel.clone());
                    let (session, folder) = (self.session.clone(), self.folder.path().to_owned());
                    worker.submit(move || {
                        let reply = Replying(stream);
                        reply.send(&cancel.run(|| answer(&session, &tool, params, &folder)));
                    });
                }
                // It does not wait its turn, since the call under way may be waiting for a person.
                Ok(Event::Asked(Request::View, _, stream)) => {
                    let (session, is_allowed) = (self.session.clone(), self.may_show);
                    thread::spawn(move || Replying(stream).send(&live_view(&session, is_allowed)));
                }
                Ok(Event::Left) => (callers, since) = (callers - 1, Instant::now()),
                Err(_) if callers == 0 && (since.elapsed() >= self.idle_timeout || !self.has_link()) => {
                    break None;
                }
                Err(_) => {}
            }
        };
        calls.iter().for_each(Cancel::cancel);
        Ok(closer)
    }
}

/// A home that has been deleted is not made again.
fn take_turn_if_there(home: &Path) -> Option<fs::File> {
    home.is_dir().then(|| take_turn(home).ok()).flatten()
}

/// Passes a command's request on, and cancels it when the command leaves, as at Ctrl-C.
fn attend(stream: &UnixStream, greeting: &Greeting, tell: &Sender<Event>) -> Option<()> {
    message::write(stream, greeting).ok()?;
    let (mut input, cancel) = (BufReader::new(stream), Cancel::new());
    tell.send(Event::Asked(message::read(&mut input)?, cancel.clone(), stream.try_clone().ok()?)).ok()?;
    let _ = input.read(&mut [0]);
    cancel.cancel();
    Some(())
}

/// A command that is owed an answer, which it gets even if the call panics.
struct Replying(UnixStream);

impl Replying {
    fn send(&self, answer: &Answer) {
        let _ = (message::write(&self.0, answer), self.0.shutdown(Shutdown::Write));
    }
}

impl Drop for Replying {
    fn drop(&mut self) {
        if thread::panicking() {
            self.send(&Answer { text: PANICKED.to_owned(), is_error: true, ..Answer::default() });
        }
    }
}

fn answer(session: &Session, tool: &str, params: Value, folder: &Path) -> Answer {
    let reply = session.reply(if tool == "browser" { Toolset::Browser } else { Toolset::Full }, tool, params);
    let Reply { mut text, images, is_error, code, .. } = reply.unwrap_or_else(Reply::from);
    let mut files = Vec::new();
    for image in &images {
        match save(image, folder) {
            Ok(file) => files.push(file),
            Err(error) => text += &format!("\nwarning: a screenshot was not saved: {error}"),
        }
    }
    let is_gated = is_error && session.host().gate().is_ok_and(|gate| gate.is_some());
    Answer { text, images: files, is_error, code, is_gated }
}

fn live_view(session: &Session, is_allowed: bool) -> Answer {
    let refusal = |code, why: &str| Answer {
        text: format!("{code}: {why}"),
        is_error: true,
        code: Some(code),
        ..Answer::default()
    };
    match is_allowed.then(|| session.host().live_view()) {
        Some(Ok(text)) => Answer { text, ..Answer::default() },
        Some(Err(error)) => refusal(error.code(), &error.to_string()),
        None => refusal(Code::NotAllowed, "the session was started without --allow-live-view."),
    }
}

fn save(Image { mime_type, data, .. }: &Image, folder: &Path) -> io::Result<PathBuf> {
    let extension = mime_type.replace("image/", ".");
    let file = tempfile::Builder::new().prefix("screenshot-").suffix(&extension).tempfile_in(folder)?;
    fs::write(&file, BASE64_STANDARD.decode(data).map_err(io::Error::other)?)?;
    Ok(file.keep()?.1)
}
