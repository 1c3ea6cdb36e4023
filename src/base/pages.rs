//! The pages under `rules/`, compiled in.

pub struct Page {
    pub id: &'static str,
    pub text: &'static str,
}

/// Every page, in order of id.
pub const PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

pub fn ids() -> impl Iterator<Item = &'static str> + Clone {
    PAGES.iter().map(|page| page.id)
}

impl Page {
    /// The paragraph under the title, on one line.
    pub fn summary(&self) -> String {
        let lines = self.text.lines().skip(1).skip_while(|line| line.trim().is_empty());
        lines.take_while(|line| !line.trim().is_empty()).collect::<Vec<_>>().join(" ")
    }
}
