//! A command's side: it finds the session or starts it, and makes one call, which it never repeats.

use std::io::{self, BufReader};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{self, Stdio};

use clap::Parser;
use serde_json::json;
use wellworn::Code;

use super::advice::Advice;
use super::message::{self, Answer, Greeting, Request, Started};
use super::requests::request_of;
use super::{link_to, take_turn};
use crate::args::{Cli, Command, Settings};
use crate::commands::{Shell, Start};
use crate::{CommandResult, Failure, Status, private_socket};

struct Line {
    stream: BufReader<UnixStream>,
    greeting: Greeting,
}

impl Line {
    fn to(link: &Path) -> Option<Self> {
        let mut stream = BufReader::new(private_socket::connect(link)?);
        Some(Self { greeting: message::read(&mut stream)?, stream })
    }
}

pub fn send(cli: &Cli, command: &Shell, home: &Path) -> CommandResult {
    let (name, advice, request) = (command.name(), Advice::new(cli, command), request_of(command)?);
    let Some(mut line) = reach(cli, command, home)? else {
        let absent = format!("there is no session {name}");
        return match request {
            Request::Close => Ok((json!({"text": absent}), Status::Done)),
            _ => Err(Failure::new(
                Code::NoTab,
                format!("{absent}: it has ended, or was never opened. Start it: {}", advice.opening()),
            )),
        };
    };
    if !matches!(request, Request::Close) {
        refuse_other_settings(cli, command, &line.greeting, &advice)?;
    }
    let sent = message::write(line.stream.get_ref(), &request).ok();
    let Some(answer) = sent.and_then(|()| message::read::<Answer>(&mut line.stream)) else {
        let message = format!(
            "the process of session {name} ended during the call, and its page is gone. Something may have been written: \
             check the site before repeating it.\nnext: {}",
            advice.for_the_store("runs list")
        );
        return Err(Failure::new(Code::Interrupted, message));
    };
    let status = match answer.code {
        _ if !answer.is_error => Status::Done,
        // Here it is about the page, and not about a name that was given.
        None | Some(Code::NotFound) => Status::Failed,
        Some(code) => code.into(),
    };
    let next = if let Request::Call { tool, .. } = &request { advice.after(tool, &answer) } else { None };
    let pictures = answer.images.iter().map(|file| format!("\npicture: {}", file.display()));
    let text = [answer.text.clone()]
        .into_iter()
        .chain(pictures)
        .chain(next.iter().map(|it| format!("\nnext: {it}")));
    let Answer { images, is_error, code, .. } = &answer;
    let text = String::from_iter(text);
    let pid = line.greeting.pid;
    Ok((
        json!({"text": text, "images": images, "isError": is_error, "code": code, "next": next, "pid": pid}),
        status,
    ))
}

fn reach(cli: &Cli, command: &Shell, home: &Path) -> Result<Option<Line>, Failure> {
    let link = link_to(home, command.name());
    if let Some(line) = Line::to(&link) {
        return Ok(Some(line));
    }
    if command.start().is_none() && !link.is_symlink() {
        return Ok(None);
    }
    let cannot_start = |error| {
        Failure::new(Code::Storage, format!("cannot start a session in {}: {error}.", home.display()))
    };
    let _turn = take_turn(home).map_err(cannot_start)?;
    // Another command may have started it meanwhile.
    if let Some(line) = Line::to(&link) {
        return Ok(Some(line));
    }
    private_socket::clear(&link);
    if command.start().is_none() {
        return Ok(None);
    }
    start(cli).map_err(cannot_start)?.map_err(|(code, message)| Failure::new(code, message))?;
    // The caller may believe that an earlier session, with its page and its limits, is still there.
    if matches!(command, Shell::Call { .. }) {
        eprintln!("started session {}, with no page and only this command's flags", command.name());
    }
    Ok(Line::to(&link))
}

fn start(cli: &Cli) -> io::Result<Started> {
    let (program, words) = cli.program.split_first().ok_or(io::ErrorKind::NotFound)?;
    let mut command = process::Command::new(program);
    // Whoever reads this command's output would wait for a process that had inherited it.
    command
        .args(words)
        .arg("hold-session")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn()?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    message::write(input, &cli.words)?;
    message::read(&mut BufReader::new(output)).ok_or_else(|| io::Error::other("its process ended at once"))
}

/// A flag that was ignored, such as `--allow-origin`, would leave the caller less safe than it thinks.
fn refuse_other_settings(
    cli: &Cli,
    command: &Shell,
    greeting: &Greeting,
    advice: &Advice,
) -> Result<(), Failure> {
    let settings = |cli: &Cli| {
        let mut settings = cli.settings.clone();
        settings.home = None;
        settings
    };
    let (given, start) = (settings(cli), command.start().filter(|it| **it != Start::default()));
    if given == Settings::default() && start.is_none() {
        return Ok(());
    }
    let is_same = Cli::try_parse_from(&greeting.words).is_ok_and(|first| {
        let its_start = if let Command::Shell(first) = &first.command { first.start() } else { None };
        (given == Settings::default() || given == settings(&first)) && (start.is_none() || start == its_start)
    });
    let message = || {
        format!(
            "session {} was started with other flags, and keeps them. Leave these out, name another --session, or end \
             it first: {}",
            command.name(),
            advice.in_session("close")
        )
    };
    if is_same { Ok(()) } else { Err(Failure::new(Code::BadInput, message())) }
}
