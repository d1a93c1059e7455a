//! Nested lists, stored flat and built without recursion.

use super::token::{self, Token};
use super::{MAX_NESTING, MAX_TEXT_BYTES, fold_case};
use crate::base::{Diagnostic, Error, ErrorKind, Meter, Source, Span, bail};

/// The words and lists of one text.
pub(crate) struct Tree {
    source: Source,
    /// The text in lower case, at the same offsets.
    folded: String,
    /// In the order of their first characters, so a list is followed by its contents.
    entries: Vec<Entry>,
    /// Holds the memory of the text and the entries.
    meter: Meter,
}

#[derive(Clone, Copy)]
struct Entry {
    span: Span,
    /// The index after this entry and its contents.
    next: u32,
}

/// A word or a list.
#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

/// A run of neighbouring nodes.
#[derive(Clone)]
pub(crate) struct Items<'t> {
    tree: &'t Tree,
    index: u32,
    end: u32,
}

impl Tree {
    pub(crate) fn parse(source: &Source, mut meter: Meter) -> Result<Self, Error> {
        let (name, text) = (source.name(), source.text());
        if text.len() > MAX_TEXT_BYTES {
            bail!(TooLarge, "`{name}` is over the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        }
        if text.contains('\0') {
            bail!(Syntax, "`{name}` is not text: it holds a zero byte; save it as UTF-8");
        }
        meter.hold(2 * text.len()).map_err(Error::Stopped)?;
        let mut tree = Self { source: source.clone(), folded: fold_case(text), entries: Vec::new(), meter };
        tree.build()?;
        Ok(tree)
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    /// The nodes that are inside no list.
    pub(crate) fn roots(&self) -> Items<'_> {
        Items { tree: self, index: 0, end: self.entries.len() as u32 }
    }

    /// Every list, at any depth, that starts with this word.
    pub(crate) fn lists_headed<'t>(&'t self, head: &'t str) -> impl Iterator<Item = Node<'t>> {
        let candidates = if self.folded.contains(head) { self.entries.len() as u32 } else { 0 };
        (0..candidates).map(|index| Node { tree: self, index }).filter(move |node| node.head() == head)
    }

    fn build(&mut self) -> Result<(), Error> {
        let text = self.folded.as_str();
        let mut open: Vec<usize> = Vec::new();
        let mut input = token::skip_trivia(text);
        while let Ok((mut rest, token)) = token::token(input) {
            let span = Span::new(text.len() - input.len(), text.len() - rest.len());
            let count = self.entries.len();
            self.meter.tick().map_err(Error::Stopped)?;
            if count == self.entries.capacity() {
                let more = (count / 4).max(input.len() / 8) + 8;
                self.meter.hold(2 * text.len() + (count + more) * size_of::<Entry>()).map_err(Error::Stopped)?;
                self.entries.reserve_exact(more);
            }
            match token {
                Token::Open if open.len() == MAX_NESTING => {
                    let message = format!("parentheses are nested deeper than the limit of {MAX_NESTING}");
                    return Err(Diagnostic::error(ErrorKind::TooLarge, message).at(&self.source, span).into());
                }
                Token::Open => {
                    open.push(count);
                    self.entries.push(Entry { span, next: u32::MAX });
                }
                Token::Close => {
                    let Some(list) = open.pop() else { return Err(self.surplus_parenthesis(span).into()) };
                    self.entries[list].span.end = span.end;
                    self.entries[list].next = count as u32;
                }
                Token::Word => match open.is_empty().then(|| token::fence(input)) {
                    Some(Ok((after, ()))) => rest = after,
                    _ => self.entries.push(Entry { span, next: count as u32 + 1 }),
                },
            }
            input = token::skip_trivia(rest);
        }
        open.last().map_or(Ok(()), |&innermost| Err(self.missing_parenthesis(innermost).into()))
    }

    /// A `)` too many shows at the end, but the slip is before the first keyword that it left outside its list.
    fn surplus_parenthesis(&self, span: Span) -> Diagnostic {
        let is_keyword = |node: &Node| node.text().starts_with(':') || node.head().starts_with(':');
        let misplaced = self.roots().find_map(|root| {
            if is_keyword(&root) { Some(root) } else { root.items().find(|item| item.text().starts_with(':')) }
        });
        match misplaced {
            Some(node) => {
                Diagnostic::error(ErrorKind::Syntax, format!("there is a `)` too many before {}", node.quoted()))
                    .at(&self.source, node.span())
            }
            None => Diagnostic::error(ErrorKind::Syntax, "this `)` closes nothing").at(&self.source, span),
        }
    }

    /// A missing `)` shows at the end, but the slip is in the first list that swallowed a keyword.
    fn missing_parenthesis(&self, innermost: usize) -> Diagnostic {
        let word =
            |index: usize| self.entries.get(index).map_or("", |_| Node { tree: self, index: index as u32 }.text());
        let mut open: Vec<usize> = Vec::new();
        let mut culprit = (innermost, String::new());
        for index in 0..self.entries.len() {
            open.truncate(open.partition_point(|&list| self.entries[list].next as usize > index));
            if word(index).starts_with(':') && open.len() > 2 {
                let opens_section = open.last() == Some(&(index - 1));
                culprit = (open[open.len() - 1 - usize::from(opens_section)], format!(" before `{}`", word(index)));
                break;
            }
            if word(index).starts_with('(') {
                open.push(index);
            }
        }
        let (list, place) = culprit;
        let head = Some(word(list + 1)).filter(|head| !head.starts_with('(')).unwrap_or_default();
        let start = self.entries[list].span.start as usize;
        Diagnostic::error(ErrorKind::Syntax, format!("`({head}` is not closed: a `)` is missing{place}"))
            .at(&self.source, Span::new(start, start + 1))
    }
}

impl<'t> Node<'t> {
    #[inline]
    fn entry(self) -> Entry {
        self.tree.entries[self.index as usize]
    }

    #[inline]
    pub(crate) fn span(self) -> Span {
        self.entry().span
    }

    pub(crate) fn source(self) -> &'t Source {
        &self.tree.source
    }

    /// All of the node's text, in lower case.
    #[inline]
    pub(crate) fn text(self) -> &'t str {
        let Span { start, end } = self.span();
        &self.tree.folded[start as usize..end as usize]
    }

    /// All of the node's text, with its capitals.
    pub(crate) fn written(self) -> &'t str {
        let Span { start, end } = self.span();
        &self.tree.source.text()[start as usize..end as usize]
    }

    #[inline]
    pub(crate) fn is_list(self) -> bool {
        self.tree.folded.as_bytes()[self.span().start as usize] == b'('
    }

    /// Whether this is `()`.
    pub(crate) fn is_empty_list(self) -> bool {
        self.is_list() && self.items().next().is_none()
    }

    pub(crate) fn number(self) -> Option<f64> {
        token::number(self.text())
    }

    /// The contents of a list. A word has none.
    #[inline]
    pub(crate) fn items(self) -> Items<'t> {
        Items { tree: self.tree, index: self.index + 1, end: self.entry().next }
    }

    /// The word that a list starts with, or else the empty string.
    #[inline]
    pub(crate) fn head(self) -> &'t str {
        self.items().next().filter(|first| !first.is_list()).map_or("", Node::text)
    }

    /// The contents of a list after the first.
    #[inline]
    pub(crate) fn operands(self) -> Items<'t> {
        let mut items = self.items();
        items.next();
        items
    }

    /// The number of words and lists in this node, itself included.
    pub(crate) fn size(self) -> usize {
        (self.entry().next - self.index) as usize
    }

    /// Every word, at any depth.
    pub(crate) fn words(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().next).map(move |index| Self { index, ..self }).filter(|node| !node.is_list())
    }

    /// A short spelling for a message.
    pub(crate) fn quoted(self) -> String {
        match self.text().char_indices().nth(60) {
            _ if self.is_list() && self.items().next().is_some() => {
                let more = if self.head().is_empty() || self.operands().next().is_some() { " …" } else { "" };
                format!("`({:.60}{more})`", self.head())
            }
            _ if self.is_list() => "`()`".to_owned(),
            Some((cut, _)) => format!("`{}…`", &self.text()[..cut]),
            None => format!("`{}`", self.text()),
        }
    }
}

impl<'t> Items<'t> {
    /// The nodes, if there are exactly `N`.
    pub(crate) fn exactly<const N: usize>(mut self) -> Option<[Node<'t>; N]> {
        let mut nodes = [self.clone().next()?; N];
        for node in &mut nodes {
            *node = self.next()?;
        }
        self.next().is_none().then_some(nodes)
    }
}

impl<'t> Iterator for Items<'t> {
    type Item = Node<'t>;

    #[inline]
    fn next(&mut self) -> Option<Node<'t>> {
        (self.index < self.end).then(|| {
            let node = Node { tree: self.tree, index: self.index };
            self.index = node.entry().next;
            node
        })
    }
}
