//! A little order desk on loopback: a sign-in, a list of 100 products, a form and a receipt.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use parking_lot::Mutex;
use wellworn_tests::{Request, Response, Site};

use crate::Result;

pub const PASSWORD: &str = "tongue-and-groove-7";

const METALS: [&str; 10] =
    ["Aluminium", "Brass", "Bronze", "Chrome", "Copper", "Iron", "Nickel", "Pewter", "Steel", "Zinc"];
const PARTS: [&str; 10] =
    ["bolt", "bracket", "caster", "handle", "hinge", "hook", "knob", "latch", "rivet", "washer"];

#[derive(Debug, PartialEq)]
pub struct Order {
    pub product: String,
    pub customer: String,
    pub quantity: u32,
}

pub struct Desk {
    site: Site,
    books: Arc<Mutex<Books>>,
}

struct Books {
    cookie: String,
    /// Each with its id, oldest first.
    orders: Vec<(String, Order)>,
}

impl Desk {
    pub fn open() -> Self {
        let books =
            Arc::new(Mutex::new(Books { cookie: format!("desk={:x}", random()), orders: Vec::new() }));
        let served = Arc::clone(&books);
        Self { site: Site::with(move |request| served.lock().respond(request)), books }
    }

    pub fn url(&self) -> String {
        self.site.url("/")
    }

    /// Fails unless the desk holds exactly these orders, and `receipt` gives the newest one's id.
    pub fn confirm(&self, expected: &[&Order], receipt: &str) -> Result<()> {
        let orders = &self.books.lock().orders;
        if !orders.iter().map(|(_, order)| order).eq(expected.iter().copied()) {
            return Err(format!("the desk should hold {expected:?}, and holds {orders:?}").into());
        }
        match orders.last() {
            Some((id, _)) if !receipt.contains(id) => Err(format!("{receipt:?} does not name {id}").into()),
            _ => Ok(()),
        }
    }
}

impl Books {
    fn respond(&mut self, request: &Request) -> Option<Response> {
        let signed_in = request.header("Cookie") == Some(&self.cookie);
        let path: Vec<&str> = request.path.split('/').skip(1).collect();
        match (request.method.as_str(), &path[..]) {
            ("GET", [""]) => Some(sign_in_form("")),
            ("POST", [""]) if request.param("password")? == PASSWORD => {
                Some(Response::redirect("/products").header("Set-Cookie", &self.cookie))
            }
            ("POST", [""]) => Some(sign_in_form("<p role=alert>That password is wrong.</p>").status(403)),
            (_, ["products" | "orders", ..]) if !signed_in => Some(Response::redirect("/")),
            ("GET", ["products"]) => Some(list(&request.param("q").unwrap_or_default())),
            ("GET", ["products", sku]) => Some(order_form(&product(sku)?)),
            ("POST", ["products", sku]) => self.place(product(sku)?, request),
            ("GET", ["orders", id]) => self.orders.iter().find(|(other, _)| other == id).map(receipt),
            _ => None,
        }
    }

    fn place(&mut self, product: String, form: &Request) -> Option<Response> {
        let (customer, quantity) = (form.param("customer")?, form.param("quantity")?.parse().ok()?);
        let id = format!("ORD-{}", 100_000 + random() % 900_000);
        self.orders.push((id.clone(), Order { product, customer, quantity }));
        Some(Response::redirect(format!("/orders/{id}")))
    }
}

fn products() -> impl Iterator<Item = (u32, String)> {
    (1001..).zip(METALS.iter().flat_map(|metal| PARTS.map(|part| format!("{metal} {part}"))))
}

fn product(sku: &str) -> Option<String> {
    products().find(|(other, _)| sku.parse() == Ok(*other)).map(|(_, name)| name)
}

fn sign_in_form(alert: &str) -> Response {
    let field = "<label>Password <input name=password type=password required></label>";
    page("Order desk", &format!("{alert}<form method=post>{field} <button>Sign in</button></form>"))
}

fn list(query: &str) -> Response {
    let rows: String = products()
        .filter(|(_, name)| name.to_lowercase().contains(&query.to_lowercase()))
        .map(|(sku, name)| format!("<tr><td>{sku}<td><a href=/products/{sku}>{name}</a>"))
        .collect();
    let query = escape(query);
    let body = format!(
        r#"<form><label>Product <input name=q type=search value="{query}"></label> <button>Search</button></form>
        <table><thead><tr><th>SKU<th>Name<tbody>{rows}</table>"#
    );
    page("Products", &body)
}

fn order_form(product: &str) -> Response {
    let form = "<form method=post>
        <label>Customer <input name=customer required></label>
        <label>Quantity <input name=quantity type=number min=1 required></label>
        <button>Place order</button></form>";
    page(&format!("Order: {product}"), form)
}

fn receipt((id, Order { product, customer, quantity }): &(String, Order)) -> Response {
    page("Order placed", &format!("<p>{id}: {quantity} × {product} for {}", escape(customer)))
}

fn page(title: &str, body: &str) -> Response {
    Response::html(format!("<title>{title}</title><main><h1>{title}</h1>{body}</main>"))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn random() -> u64 {
    RandomState::new().hash_one(())
}
