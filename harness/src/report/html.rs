//! A document as one static page that needs no network.

use anyhow::Result;
use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;

use super::document::{Document, url};

/// Templates whose names end in `.html` escape every value.
const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("page/page.html")),
    ("blocks.html", include_str!("page/blocks.html")),
    ("charts.html", include_str!("page/charts.html")),
    ("style.css", include_str!("page/style.css")),
    ("sort.js", include_str!("page/sort.js")),
];

pub fn render(document: &Document) -> Result<String> {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.add_filter("url", |path: &str| url(path));
    templates.add_filter("percent", |share: f64| format!("{:.2}%", share * 100.0));
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    Ok(templates.get_template("page.html")?.render(Serde(document))? + "\n")
}
