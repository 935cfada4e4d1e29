//! One message as written → its layout and fields, with each struct that it uses spelled out.

use super::definitions::Definitions;
use super::syntax::{self, Entry, Pairs, Span, Type};
use super::{Checked, check_name, mistake};
use crate::protocol::json;
use crate::protocol::layout::{Case, Count, Node, REGISTERS, Word};
use crate::protocol::privacy::Secrecy;
use crate::protocol::{Code, Field, FieldId, FieldKind, Meaning, Privacy};
use crate::types::parse_number;

/// Each struct and list counts twice, which keeps brackets within the 62 that the JSON sink can hold open.
const MAX_DEPTH: usize = 48;
/// Structs that use structs can multiply a short file into a vast layout.
const MAX_TYPES_IN_MESSAGE: usize = 10_000;
const MAX_TYPES_IN_SCHEMA: usize = 100_000;
const UNNAMED: &str = "_";

pub(super) fn message(
    definitions: &Definitions<'_>,
    fields: &mut Vec<Field>,
    types_in_schema: &mut usize,
    message: &syntax::MessageSyntax,
) -> Checked<Vec<Node>> {
    let mut lowerer = Lowerer { definitions, fields, scope: Scope::default(), registers: 0, depth: 0, types: 0 };
    let envelope = |text| Site::named(Span { text, ..message.name.span() });
    let mut body = vec![Node::Code(message.code.opcode())];
    if let Code::Event(_) = message.code {
        lowerer.lower(envelope("recipient"), &Type::Guid, &mut body)?;
    }
    if let Some(subtype) = message.code.subtype() {
        lowerer.lower(envelope("sequence"), &Type::U32, &mut body)?;
        body.push(Node::Code(subtype));
    }
    lowerer.entries(&message.fields, &mut body)?;
    *types_in_schema += lowerer.types + 1;
    if *types_in_schema > MAX_TYPES_IN_SCHEMA {
        return mistake(message.name.span(), format!("the schema has more than {MAX_TYPES_IN_SCHEMA} fields"));
    }
    Ok(body)
}

struct Lowerer<'a> {
    definitions: &'a Definitions<'a>,
    fields: &'a mut Vec<Field>,
    scope: Scope,
    registers: u8,
    depth: usize,
    types: usize,
}

/// The struct being lowered: its path, and its fields so far.
#[derive(Default)]
struct Scope {
    path: String,
    members: Vec<FieldId>,
}

/// Where a type is used: in a named entry, in an unnamed one, or for the items of a list.
#[derive(Clone, Copy)]
struct Site<'a> {
    name: Span<'a>,
    is_item: bool,
}

impl<'a> Site<'a> {
    fn named(name: Span<'a>) -> Self {
        Self { name, is_item: false }
    }

    fn renamed<'b>(self, text: &'b str) -> Site<'b> {
        Site::named(Span { text, address: self.name.address })
    }

    fn is_unnamed(self) -> bool {
        !self.is_item && self.name.text == UNNAMED
    }
}

impl Lowerer<'_> {
    fn entries(&mut self, entries: &[Entry], out: &mut Vec<Node>) -> Checked<()> {
        entries.iter().try_for_each(|(name, kind)| self.lower(Site::named(name.span()), kind, out))
    }

    fn body(&mut self, site: Site<'_>, kind: &Type) -> Checked<Vec<Node>> {
        let mut body = Vec::new();
        self.lower(site, kind, &mut body)?;
        Ok(body)
    }

    fn lower(&mut self, site: Site<'_>, kind: &Type, out: &mut Vec<Node>) -> Checked<()> {
        self.types += 1;
        if self.depth >= MAX_DEPTH {
            return mistake(site.name, format!("types nest more than {MAX_DEPTH} deep; does a struct hold itself?"));
        }
        if self.types > MAX_TYPES_IN_MESSAGE {
            return mistake(site.name, format!("the message has more than {MAX_TYPES_IN_MESSAGE} fields"));
        }
        self.depth += 1;
        let lowered = self.group(site, kind, out);
        self.depth -= 1;
        lowered
    }

    /// The types that can give several nodes, or that only mark another.
    fn group(&mut self, site: Site<'_>, kind: &Type, out: &mut Vec<Node>) -> Checked<()> {
        let private = |privacy| move |field: &mut Field| field.privacy = Some(privacy);
        let secret = |secrecy| move |field: &mut Field| field.secrecy = Some(secrecy);
        match kind {
            Type::Struct(name) => self.structure(site, self.definitions.structs.find(name.span())?, out),
            Type::Fields(entries) => self.structure(site, entries, out),
            Type::Align | Type::Bits(_) | Type::Switch(..) if !site.is_unnamed() => {
                mistake(site.name, format!("Align, Bits and Switch have no value: name the entry \"{UNNAMED}\""))
            }
            Type::Bits(parts) => self.bits(site, parts, out),
            Type::Table(key, value) => self.table(site, 16, [key, value], out),
            Type::PackedTable(key, value) => self.table(site, 24, [key, value], out),
            Type::Secret(inner) => self.mark(site, inner, out, secret(Secrecy::Always)),
            Type::SecretAfter(words, inner) => self.mark(site, inner, out, secret(Secrecy::After(words.clone()))),
            Type::Account(inner) => self.mark(site, inner, out, private(Privacy::Account)),
            Type::Player(inner) => self.mark(site, inner, out, private(Privacy::Player)),
            Type::Name(inner) => self.mark(site, inner, out, private(Privacy::Name)),
            Type::Chat(inner) => self.mark(site, inner, out, private(Privacy::Chat)),
            _ => self.node(site, kind).map(|node| out.push(node)),
        }
    }

    fn node(&mut self, site: Site<'_>, kind: &Type) -> Checked<Node> {
        Ok(match kind {
            Type::Align => Node::Align,
            Type::Vector => Node::Vector(self.declare(site, FieldKind::Vector)?),
            Type::Rotation => Node::Rotation { absent: None, field: self.declare(site, FieldKind::Rotation)? },
            Type::SparseRotation(flags) => {
                let absent = Some(self.refer(flags.span())?);
                Node::Rotation { absent, field: self.declare(site, FieldKind::Rotation)? }
            }
            Type::Text => Node::Text { wide: false, field: self.declare(site, FieldKind::Text)? },
            Type::WideText => Node::Text { wide: true, field: self.declare(site, FieldKind::Text)? },
            Type::Bytes(count) => {
                Node::Bytes { count: self.count(count.span())?, field: self.declare(site, FieldKind::Bytes)? }
            }
            Type::Rest => Node::Bytes { count: Count::Rest, field: self.declare(site, FieldKind::Bytes)? },
            Type::List(item) => self.list_of(site, Count::Prefixed { bits: 32 }, item)?,
            Type::Array(count, item) => self.count(count.span()).and_then(|count| self.list_of(site, count, item))?,
            Type::Runs(total) => {
                self.refer(total.span()).and_then(|n| self.list_of(site, Count::Runs(n), &Type::I32))?
            }
            Type::If(test, inner) | Type::Unless(test, inner) => {
                let (on, mask) = self.test(test.span())?;
                Node::If { on, mask, set: matches!(kind, Type::If(..)), body: self.body(site, inner)? }
            }
            Type::Switch(on, cases) => self.switch(on.span(), cases)?,
            Type::Within(size, inner) => Node::Within { size: self.refer(size.span())?, body: self.body(site, inner)? },
            Type::Optional(inner) => Node::Optional(self.body(site, inner)?),
            Type::Packed => self.packed(site, 0, Meaning::Unsigned)?,
            &Type::PackedId(base) => self.packed(site, base, Meaning::DatId)?,
            _ => {
                let (word, meaning, default) = self.number(site, kind)?;
                self.declare_number(site, word, meaning, default)?
            }
        })
    }

    /// Retail takes four bytes for ids that ACE packs in two, so the same bytes come back only if that is noted.
    fn packed(&mut self, site: Site<'_>, base: u32, meaning: Meaning) -> Checked<Node> {
        let field = self.declare(site, FieldKind::Number(meaning))?;
        if !site.is_item {
            self.declare(site.renamed(&format!("{}_overlong", site.name.text)), FieldKind::Number(Meaning::Bool))?;
            // It is not on the wire. This width is too large for `refer`, so no condition or count can use it.
            self.fields[field.next().index()].width = u8::MAX;
        }
        Ok(Node::Packed { field, base, notes_overlong: !site.is_item })
    }

    fn number(&self, site: Site<'_>, kind: &Type) -> Checked<(Word, Meaning, u64)> {
        let enumeration = |name: &syntax::Quoted| self.definitions.enums.find(name.span()).cloned().map(Meaning::Enum);
        let flags = |name: &syntax::Quoted| self.definitions.flags.find(name.span()).cloned().map(Meaning::Flags);
        let (width, meaning) = match kind {
            Type::U8 => (1, Meaning::Unsigned),
            Type::U16 => (2, Meaning::Unsigned),
            Type::U32 => (4, Meaning::Unsigned),
            Type::U64 => (8, Meaning::Unsigned),
            Type::I8 => (1, Meaning::Signed(8)),
            Type::I16 => (2, Meaning::Signed(16)),
            Type::I32 => (4, Meaning::Signed(32)),
            Type::I64 => (8, Meaning::Signed(64)),
            Type::F32 => (4, Meaning::F32),
            Type::F64 => (8, Meaning::F64),
            Type::Bool => (4, Meaning::Bool),
            Type::Bool8 => (1, Meaning::Bool),
            Type::Hex => (4, Meaning::Hex),
            Type::Hex64 => (8, Meaning::Hex),
            Type::Guid => (4, Meaning::Guid),
            Type::DatId => (4, Meaning::DatId),
            Type::Cell => (4, Meaning::Cell),
            Type::Command => (4, Meaning::Command),
            Type::Command16 => (2, Meaning::ShortCommand),
            Type::Enum(name) => (4, enumeration(name)?),
            Type::Enum8(name) => (1, enumeration(name)?),
            Type::Enum16(name) => (2, enumeration(name)?),
            Type::Flags(name) => (4, flags(name)?),
            Type::Flags8(name) => (1, flags(name)?),
            Type::Flags16(name) => (2, flags(name)?),
            Type::Flags64(name) => (8, flags(name)?),
            Type::Default(value, inner) => return self.number(site, inner).map(|(how, what, _)| (how, what, *value)),
            _ => return mistake(site.name, format!("{} must be a number of fixed size here", site.name)),
        };
        Ok((Word::whole(width), meaning, 0))
    }

    fn bits(&mut self, site: Site<'_>, parts: &[(syntax::Quoted, u8, Type)], out: &mut Vec<Node>) -> Checked<()> {
        let total: usize = parts.iter().map(|part| usize::from(part.1)).sum();
        if !matches!(total, 8 | 16 | 32 | 64) {
            return mistake(site.name, format!("the parts add up to {total} bits, not 8, 16, 32 or 64"));
        }
        let width = total as u8 / 8;
        let mut shift = 0;
        for &(ref name, bits, ref kind) in parts {
            let part = Site::named(name.span());
            let (meaning, default) = match self.number(part, kind)? {
                (whole, meaning, default) if (1..=whole.bits).contains(&bits) => (meaning, default),
                _ => return mistake(part.name, format!("the type of {} cannot have {bits} bits", part.name)),
            };
            let meaning = if let Meaning::Signed(_) = meaning { Meaning::Signed(bits) } else { meaning };
            let word = Word { width, shift, bits, advance: if shift + bits == width * 8 { width } else { 0 } };
            out.push(self.declare_number(part, word, meaning, default)?);
            shift += bits;
        }
        Ok(())
    }

    /// An unnamed struct lends its fields to the one around it.
    fn structure(&mut self, site: Site<'_>, entries: &[Entry], out: &mut Vec<Node>) -> Checked<()> {
        if site.is_unnamed() {
            return self.entries(entries, out);
        }
        let (field, body) = self.nested(site, FieldKind::Struct, |this, body| this.entries(entries, body))?;
        out.push(Node::Struct { field, body });
        Ok(())
    }

    /// Declares a struct or list, and lowers its contents in a scope of their own.
    fn nested(
        &mut self,
        site: Site<'_>,
        kind: FieldKind,
        fill: impl FnOnce(&mut Self, &mut Vec<Node>) -> Checked<()>,
    ) -> Checked<(FieldId, Vec<Node>)> {
        let field = self.declare(site, kind)?;
        let inner = Scope { path: self.fields[field.index()].path.clone(), members: Vec::new() };
        let outer = std::mem::replace(&mut self.scope, inner);
        let mut body = Vec::new();
        self.depth += 1;
        fill(self, &mut body)?;
        self.depth -= 1;
        self.scope = outer;
        Ok((field, body))
    }

    fn list_of(&mut self, site: Site<'_>, count: Count<FieldId>, item: &Type) -> Checked<Node> {
        self.list(site, count, |this, site, body| this.lower(site, item, body))
    }

    fn list(
        &mut self,
        site: Site<'_>,
        count: Count<FieldId>,
        item: impl FnOnce(&mut Self, Site<'_>, &mut Vec<Node>) -> Checked<()>,
    ) -> Checked<Node> {
        let items = Site { is_item: true, ..site };
        let (field, body) = self.nested(site, FieldKind::List, |this, body| item(this, items, body))?;
        match <[Node; 1]>::try_from(body) {
            Ok([item]) if item.always_advances() => Ok(Node::List { field, count, item: Box::new(item) }),
            Ok(_) => mistake(site.name, format!("an item of {} could take no bytes at all", site.name)),
            Err(_) => mistake(site.name, "a table in a list needs a name: put it in Fields([..])"),
        }
    }

    /// A u32 with the count in its low `bits` and the sender's bucket count above them, then keys and values.
    fn table(&mut self, site: Site<'_>, bits: u8, [key, value]: [&Type; 2], out: &mut Vec<Node>) -> Checked<()> {
        let buckets = Word { width: 4, shift: bits, bits: 32 - bits, advance: 0 };
        let name = format!("{}_buckets", site.name.text);
        out.push(self.declare_number(site.renamed(&name), buckets, Meaning::Unsigned, 8)?);
        let list = self.list(site, Count::Prefixed { bits }, |this, entry, item| {
            let (field, body) = this.nested(entry, FieldKind::Struct, |this, body| {
                this.lower(site.renamed("key"), key, body)?;
                this.lower(site.renamed("value"), value, body)
            })?;
            item.push(Node::Struct { field, body });
            Ok(())
        })?;
        out.push(list);
        Ok(())
    }

    fn switch(&mut self, on: Span<'_>, written: &Pairs<syntax::Quoted, Vec<Entry>>) -> Checked<Node> {
        let on = self.refer(on)?;
        let before = self.scope.members.len();
        let mut cases = Vec::<Case>::new();
        let mut declared = Vec::new();
        let mut taken = rustc_hash::FxHashSet::default();
        for (label, entries) in &written.0 {
            let label = label.span();
            if cases.last().is_some_and(|case| case.values.is_empty()) {
                return mistake(label, format!("no case can follow \"{UNNAMED}\", which takes all other values"));
            }
            let mut case = Case { values: Vec::new(), body: Vec::new() };
            for word in label.alternatives().filter(|_| label.text != UNNAMED) {
                let value = self.constant(on, word)?;
                if !taken.insert(value) {
                    return mistake(word, format!("{word} already has a case"));
                }
                case.values.push(value);
            }
            self.types += case.values.len();
            self.entries(entries, &mut case.body)?;
            // Cases exclude each other, so they may reuse names.
            declared.extend(self.scope.members.drain(before..));
            cases.push(case);
        }
        self.scope.members.extend(declared);
        Ok(Node::Switch { on, cases })
    }

    fn mark(&mut self, site: Site<'_>, kind: &Type, out: &mut Vec<Node>, set: impl FnOnce(&mut Field)) -> Checked<()> {
        let first = self.fields.len();
        self.lower(site, kind, out)?;
        match &mut self.fields[first..] {
            [field] if matches!(field.kind, FieldKind::Text | FieldKind::Bytes) => set(field),
            _ => return mistake(site.name, "only Text, WideText, Bytes and Rest can be marked secret or personal"),
        }
        Ok(())
    }

    /// `field`, or `field has Flag | Flag`.
    fn test(&mut self, test: Span<'_>) -> Checked<(FieldId, u32)> {
        let (name, flags) = test.split(" has ");
        let on = self.refer(name)?;
        let Some(flags) = flags else { return Ok((on, u32::MAX)) };
        Ok((on, flags.alternatives().try_fold(0, |mask, flag| Ok(mask | self.constant(on, flag)?))?))
    }

    /// `8`, `field`, or `field - 1`.
    fn count(&mut self, count: Span<'_>) -> Checked<Count<FieldId>> {
        if let Some(fixed) = parse_number(count.text) {
            return Ok(Count::Fixed(fixed));
        }
        let (name, less) = count.split("-");
        match less.map_or(Some(0), |less| parse_number(less.text)) {
            Some(less) => Ok(Count::Field { of: self.refer(name)?, less }),
            None => mistake(count, "a count is a number, a field, or a field minus a number"),
        }
    }

    fn constant(&self, of: FieldId, word: Span<'_>) -> Checked<u32> {
        let field = &self.fields[of.index()];
        let bits = if let FieldKind::Number(meaning) = &field.kind { meaning.bits_of(word.text) } else { None };
        match bits.and_then(|bits| u32::try_from(bits).ok()) {
            Some(bits) => Ok(bits),
            None => mistake(word, format!("{word} is not a number, nor a name that `{}` can have", field.name())),
        }
    }

    /// Finds an earlier field of this struct, and has the walker keep its value.
    fn refer(&mut self, name: Span<'_>) -> Checked<FieldId> {
        let mut named = self.scope.members.iter().filter(|id| self.fields[id.index()].name() == name.text);
        let id = match (named.next(), named.next()) {
            (Some(&id), None) => id,
            (Some(_), _) => return mistake(name, format!("several cases have a field {name}; refer to it in each")),
            _ => return mistake(name, format!("no earlier field of this struct is named {name}")),
        };
        let field = &mut self.fields[id.index()];
        if !matches!(field.kind, FieldKind::Number(_)) || field.width > 4 {
            return mistake(name, format!("{name} must be a number of at most 32 bits to decide another field"));
        }
        if field.register == 0 {
            if usize::from(self.registers) == REGISTERS - 1 {
                return mistake(name, format!("at most {} fields of a message can decide others", self.registers));
            }
            self.registers += 1;
            field.register = self.registers;
        }
        Ok(id)
    }

    fn declare_number(&mut self, site: Site<'_>, word: Word, meaning: Meaning, default: u64) -> Checked<Node> {
        let field = self.declare(site, FieldKind::Number(meaning))?;
        self.fields[field.index()].width = word.bits.div_ceil(8).next_power_of_two();
        Ok(Node::Number { field, word, default })
    }

    fn declare(&mut self, site: Site<'_>, kind: FieldKind) -> Checked<FieldId> {
        let Site { name, is_item } = site;
        let id = FieldId(self.fields.len() as u32);
        let mut path = self.scope.path.clone();
        if !is_item {
            self.check_new_name(name)?;
            self.scope.members.push(id);
            path = if path.is_empty() { name.text.to_owned() } else { [&path, name.text].join(".") };
        }
        let json_key = if is_item { String::new() } else { json::key(name.text) };
        self.fields.push(Field {
            id,
            path,
            kind,
            is_item,
            privacy: None,
            secrecy: None,
            width: 4,
            register: 0,
            json_key,
        });
        Ok(id)
    }

    fn check_new_name(&self, name: Span<'_>) -> Checked<()> {
        check_name(name)?;
        if name.text == UNNAMED {
            mistake(name, "a field with a value needs a name")
        } else if self.scope.members.iter().any(|id| self.fields[id.index()].name() == name.text) {
            mistake(name, format!("this struct already has a field {name}"))
        } else {
            Ok(())
        }
    }
}
