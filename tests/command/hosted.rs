//! A browser at a service: behind TLS, a path, a token and a header.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc;

use serde_json::json;
use wellworn_tests::{Response, Site, Tls, UsersBrowser, shop};

use crate::shell::{Ran, Shell, finish};

const TOKEN: &str = "token-of-the-path";
const HEADER: &str = "X-Api-Key: key-of-the-header";

fn order(site: &Site, item: &str, flags: &[&str], variables: &[(&str, &str)]) -> Ran {
    let shell = Shell::new();
    shell.write("order.json", json!({"steps": shop::steps(site, item)}).to_string());
    let mut command = shell.command(&[&["run", "order.json"], flags].concat());
    finish(crate::shell::without_proxies(&mut command).envs(variables.iter().copied()))
}

#[test]
fn an_order_is_placed_by_either_address_and_a_refusal_names_its_cause() {
    let (browser, site) = (UsersBrowser::start(), shop::open(|_| {}));
    let gateway = Tls::before_browser(&browser);
    let (certificate, path) = (gateway.certificate(), browser.socket.split_once(&browser.address).unwrap().1);
    let trust = [("SSL_CERT_FILE", certificate.to_str().unwrap())];
    let https = format!("{}/browser?token={TOKEN}", gateway.origin);
    let wss = format!("{}/browser{path}?token={TOKEN}", gateway.origin.replace("https", "wss"));
    for (item, address) in [("https", &https), ("wss", &wss)] {
        let ran = order(&site, item, &["--cdp", address, "--cdp-header", HEADER], &trust);
        assert_eq!((ran.status, shop::orders(&site, item)), (0, 1), "{ran:?}");
        for (header, variables, cause) in [
            ("X-Api-Key: another-key", &trust[..], "answered 401"),
            (HEADER, &[], "name that in SSL_CERT_FILE"),
            ("key-of-the-header", &trust, "a header is malformed"),
        ] {
            let Ran { out, err, .. } =
                order(&site, "never", &["--cdp", address, "--cdp-header", header], variables);
            let said = out + &err;
            assert!(
                said.contains(cause) && !said.contains("-of-the-") && !said.contains("another-key"),
                "{said}"
            );
        }
    }
    for address in ["127.0.0.1:1/b?token=of-the-path", "wss://127.0.0.1:99999/?token=of-the-path"] {
        let Ran { out, err, .. } = order(&site, "never", &["--cdp", address], &[]);
        let said = out + &err;
        assert!(said.contains("not a valid address") && !said.contains("of-the-path"), "{said}");
    }
    assert!(site.requests().iter().all(|it| it.header("X-Api-Key").is_none()));
    assert_eq!(shop::orders(&site, "never"), 0);
}

/// A proxy that takes every `CONNECT` to one loopback port, and tells what each asked for.
pub fn tunnel_to(port: u16) -> (String, mpsc::Receiver<String>) {
    let (listener, (tell, told)) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), mpsc::channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let mut head = io::BufRead::lines(io::BufReader::new(&client)).map_while(Result::ok);
            let _ = tell.send(head.next().unwrap_or_default());
            head.take_while(|line| !line.is_empty()).for_each(drop);
            io::Write::write_all(&mut &client, b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
            for (mut from, mut to) in
                [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)]
            {
                std::thread::spawn(move || {
                    (io::copy(&mut from, &mut to), to.shutdown(std::net::Shutdown::Write))
                });
            }
        }
    });
    (address, told)
}

#[test]
fn a_service_is_reached_through_the_proxy_for_https() {
    let (browser, site, wrong) = (UsersBrowser::start(), shop::open(|_| {}), Site::start());
    let gateway = Tls::before_browser(&browser);
    let ((proxy, asked), certificate) = (tunnel_to(gateway.port), gateway.certificate());
    let variables = [
        ("SSL_CERT_FILE", certificate.to_str().unwrap()),
        ("HTTP_PROXY", &wrong.origin()),
        ("HTTPS_PROXY", &proxy),
    ];

    let address = format!("https://{}/browser?token={TOKEN}", Tls::NAME);
    let ran = order(&site, "kettle", &["--cdp", &address, "--cdp-header", HEADER], &variables);
    assert_eq!((ran.status, shop::orders(&site, "kettle"), wrong.connections()), (0, 1, 0), "{ran:?}");
    assert_eq!(
        Vec::from_iter(asked.try_iter()),
        [(); 2].map(|()| format!("CONNECT {}:443 HTTP/1.1", Tls::NAME))
    );
}

#[test]
fn an_http_error_is_told_after_one_request_with_its_cause() {
    let docker = "Host header is specified and is not an IP address or localhost.";
    for (status, body, advice) in [(404, "", "chrome://inspect"), (500, docker, "give its IP address")] {
        let chrome = Site::with(move |_| Some(Response::text(body).status(status)));
        let ran = order(&chrome, "never", &["--cdp", &format!("localhost:{}", chrome.port())], &[]);
        let said = ran.out + &ran.err;
        assert!(said.contains(&format!("answered {status}")) && said.contains(advice), "{said}");
        assert_eq!((ran.status, chrome.requests().len()), (3, 1));
    }
}

#[test]
fn a_host_and_a_port_are_an_address() {
    let (browser, site) = (UsersBrowser::start(), shop::open(|_| {}));
    let ran = order(&site, "kettle", &["--cdp", &browser.address], &[]);
    assert_eq!((ran.status, shop::orders(&site, "kettle")), (0, 1), "{ran:?}");
}
