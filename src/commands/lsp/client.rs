//! What the editor has said that it can do. It is sent nothing else.

use serde_json::Value;

#[derive(Clone, Copy, Default)]
pub struct Client {
    pub takes_markdown: bool,
    pub takes_action_literals: bool,
    pub takes_preferred_actions: bool,
    /// Whether the server may ask it to make an edit.
    pub applies_edits: bool,
    pub takes_related_places: bool,
    pub takes_tags: bool,
}

impl Client {
    /// From the parameters of `initialize`. Each is read alone, so that one odd value does not cost the others.
    pub fn of(params: &Value) -> Self {
        let (all, document) = (&params["capabilities"], &params["capabilities"]["textDocument"]);
        Self {
            takes_markdown: document["hover"]["contentFormat"][0] == "markdown",
            takes_action_literals: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            takes_preferred_actions: document["codeAction"]["isPreferredSupport"] == true,
            applies_edits: all["workspace"]["applyEdit"] == true,
            takes_related_places: document["publishDiagnostics"]["relatedInformation"] == true,
            takes_tags: document["publishDiagnostics"]["tagSupport"].is_object(),
        }
    }
}
