//! The simulator over HTTP, on loopback.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use armplan_transport::{Clock, Headers, LocalBoxFuture, Method, Request, Transport};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use crate::Simulator;

/// Well above ARM's 4 MB, so that an oversized template meets ARM's own refusal.
const MAX_BODY_BYTES: usize = 64 << 20;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Serves until the process ends. Port 0 picks a free one.
pub fn serve(simulator: Simulator, port: u16, on_ready: impl FnOnce(SocketAddr)) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    tokio::task::LocalSet::new().block_on(&runtime, async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let address = listener.local_addr()?;
        let transport = simulator.transport(Rc::new(SystemClock));
        on_ready(address);
        loop {
            let (stream, _) = listener.accept().await?;
            let transport = transport.clone();
            let service = service_fn(move |request| answer(transport.clone(), address, request));
            tokio::task::spawn_local(
                http1::Builder::new().serve_connection(TokioIo::new(stream), service),
            );
        }
    })
}

/// An error closes the connection, which is how a reply is dropped.
async fn answer(
    transport: Rc<dyn Transport>,
    address: SocketAddr,
    request: hyper::Request<Incoming>,
) -> Result<hyper::Response<String>, Failure> {
    let (head, body) = request.into_parts();
    let headers = head
        .headers
        .iter()
        .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let headers = Headers(headers.collect());
    let mut response = hyper::Response::builder().header("access-control-allow-origin", "*");
    let Some(method) = Method::parse(head.method.as_str()) else {
        return Ok(response
            .status(if head.method == hyper::Method::OPTIONS { 204 } else { 405 })
            .header("access-control-allow-methods", "GET, HEAD, PUT, PATCH, POST, DELETE")
            .header(
                "access-control-allow-headers",
                headers.get("access-control-request-headers").unwrap_or(""),
            )
            .header("access-control-max-age", "600")
            .body(String::new())?);
    };
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await?.to_bytes();
    let host = headers.get("host").map_or_else(|| address.to_string(), str::to_owned);
    let url =
        format!("http://{host}{}", head.uri.path_and_query().map_or("/", |path| path.as_str()));
    let body = (!body.is_empty()).then(|| String::from_utf8_lossy(&body).into_owned());
    let reply = transport
        .send(Request { method, url, headers, body })
        .await
        .map_err(|dropped| dropped.0)?;
    let names: Vec<&str> = reply.headers.0.iter().map(|(name, _)| name.as_str()).collect();
    response =
        response.status(reply.status).header("access-control-expose-headers", names.join(", "));
    for (name, value) in &reply.headers.0 {
        response = response.header(name, value);
    }
    Ok(response.body(reply.body)?)
}

struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}
