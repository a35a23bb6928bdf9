//! The native host. It carries messages between the extension and any number of sessions, and reads none of them.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::thread;

use parking_lot::Mutex;
use tempfile::TempDir;
use wellworn::Config;

use super::Folder;
use super::messaging::{FromExtension, ToExtension, forward, receive};
use super::recording::Recorder;
use crate::private_socket;

#[derive(Default)]
struct Switchboard {
    /// Each has a queue, so that one which has stopped reading holds up no other.
    clients: Mutex<HashMap<u64, mpsc::Sender<Vec<u8>>>>,
    socket_folder: Mutex<Option<TempDir>>,
}

/// Runs until Chrome hangs up. `config` is for the recordings that the extension's button starts.
pub fn serve(folder: &Folder, config: Config) -> io::Result<()> {
    if folder.write_files()? {
        ToExtension::Outdated.send();
    }
    let (board, lock, link) = (Arc::<Switchboard>::default(), folder.lock_file()?, folder.socket_link());
    thread::spawn({
        let board = board.clone();
        move || board.listen(&lock, &link).inspect_err(|error| eprintln!("wellworn's native host: {error}"))
    });
    let (mut input, mut recorder) = (io::stdin().lock(), Recorder::new(config));
    while let Some(message) = receive(&mut input) {
        match message {
            Ok(FromExtension { client: Some(client), message: Some(message), .. }) => {
                let clients = board.clients.lock();
                clients.get(&client).map(|queue| queue.send([message.get().as_bytes(), &[0]].concat()));
            }
            Ok(FromExtension { close: Some(client), .. }) => _ = board.clients.lock().remove(&client),
            Ok(FromExtension { record: Some(intent), .. }) => recorder.start(intent),
            Ok(FromExtension { decide: Some(decision), .. }) => recorder.pass_on(decision),
            // An extension of another version is about to load itself again.
            _ => {}
        }
    }
    board.socket_folder.lock().take();
    board.clients.lock().clear();
    recorder.finish();
    Ok(())
}

impl Switchboard {
    /// Another profile's host may have the lock, and then this one waits its turn.
    fn listen(self: Arc<Self>, lock: &File, link: &std::path::Path) -> io::Result<()> {
        let say = |is_serving| ToExtension::State { is_serving, pid: std::process::id() }.send();
        if lock.try_lock().is_err() {
            say(false);
            lock.lock()?;
        }
        private_socket::clear(link);
        let (listener, folder, socket) = private_socket::bind()?;
        *self.socket_folder.lock() = Some(folder);
        say(true);
        symlink(socket, link)?;
        for (client, stream) in (1..).zip(listener.incoming().flatten()) {
            let board = self.clone();
            thread::spawn(move || board.carry(client, &stream));
        }
        Ok(())
    }

    /// Each message ends with a NUL, as on the browser's own pipe.
    fn carry(&self, client: u64, stream: &UnixStream) {
        let (queue, queued) = mpsc::channel::<Vec<u8>>();
        self.clients.lock().insert(client, queue);
        thread::scope(|scope| {
            scope.spawn(move || {
                let _ = queued.iter().try_for_each(|message| (&mut &*stream).write_all(&message));
                stream.shutdown(Shutdown::Both)
            });
            for message in BufReader::new(stream).split(0).map_while(Result::ok) {
                forward(client, &String::from_utf8_lossy(&message));
            }
            self.clients.lock().remove(&client);
        });
        ToExtension::Closed { client }.send();
    }
}
