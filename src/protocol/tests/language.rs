//! Mistakes in a schema, and how one file's definitions replace another's.

use super::{edited, schema_of};
use crate::protocol::compile::SchemaSource;
use crate::protocol::{Code, FieldKind, Meaning, Schema};
use crate::types::Direction::ToClient;
use crate::types::{DescriptionFlags, PhysicsState};

/// Checks that the error points at the `^`, which is taken out first.
fn assert_refused(marked: &str, cause: &str) {
    let (before, after) = marked.split_once('^').unwrap();
    let (line, column) = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1);
    let error = schema_of(&format!("{before}{after}")).unwrap_err().to_string();
    assert!(error.starts_with(&format!("mine.ron:{line}:{column}: ")) && error.contains(cause), "{error}\n{marked}");
}

fn with_fields(fields: &str) -> String {
    format!(
        r#"(version: 1, flags: {{"F": {{1: "A B"}}}}, // é
        messages: [(code: S2c(1), name: "M", fields: [{fields}])])"#
    )
}

#[test]
fn a_mistake_in_a_field_is_pointed_at() {
    for (fields, cause) in [
        (r#"("a", Enum("^Nope"))"#, "no enum is named `Nope`"),
        (r#"("a", Flags("F")), ("b", If("a has A | ^C", U8))"#, "`C` is not a number"),
        (r#"("b", If("^a", U8)), ("a", U8)"#, "no earlier field"),
        (r#"("a", Text), ("b", Bytes("^a"))"#, "must be a number"),
        (r#"("a", Packed), ("b", If("^a_overlong", U8))"#, "must be a number"),
        (r#"("a", U8), ("b", Bytes("^a - x"))"#, "a count is"),
        (r#"("a", U8), ("^a", U8)"#, "already has a field `a`"),
        (r#"("^a b", U8)"#, "is not a name"),
        (r#"("^_", U8)"#, "needs a name"),
        (r#"("^a", Align)"#, "have no value"),
        (r#"("^_", Bits([("a", 3, U8)]))"#, "add up to 3 bits"),
        (r#"("_", Bits([("^a", 16, U8)]))"#, "cannot have 16 bits"),
        (r#"("a", U8), ("_", Switch("a", {"1": [], "2 | ^1": []}))"#, "already has a case"),
        (r#"("a", U8), ("_", Switch("a", {"_": [], "^1": []}))"#, "no case can follow"),
        (r#"("^a", Secret(U32))"#, "can be marked"),
        (r#"("a", ^U24)"#, "U24"),
    ] {
        assert_refused(&with_fields(fields), cause);
    }
}

#[test]
fn a_list_of_items_that_could_be_empty_is_refused() {
    for item in ["Fields([])", "Rest", "Optional(U8)", r#"Bytes("0")"#, r#"Fields([("_", Align)])"#] {
        assert_refused(&with_fields(&format!(r#"("^a", List({item}))"#)), "could take no bytes");
    }
}

#[test]
fn a_mistake_in_a_definition_is_pointed_at() {
    for (definitions, cause) in [
        (r#"enums: {"E": {1: "A B", 2: "^C"}}"#, "already has a name"),
        (r#"enums: {"E": {1: "A ^A"}}"#, "already names"),
        (r#"enums: {"E": {1: "^Step3..1"}}"#, "numbered names"),
        (r#"flags: {"F": {3: "^A"}}"#, "not one of 64 bits"),
        (r#"structs: {"S": [], "^S": []}"#, "already defined"),
        (r#"messages: [(code: S2c(1), name: "A"), (code: S2c(1), name: "^B")]"#, "same code as `A`"),
        (r#"messages: [(code: S2c(1), name: "A"), (code: Event(2), name: "^a")]"#, "same name as `A`"),
        (r#"messages: [(code: S2c(0xF7B0), name: "^A")]"#, "envelope"),
    ] {
        assert_refused(&format!("(version: 1,\n{definitions})"), cause);
    }
}

#[test]
fn endless_and_vast_layouts_are_refused() {
    let using = |structs: &str| {
        let message = r#"(code: S2c(1), name: "M", fields: [("s", Struct("S0"))])"#;
        schema_of(&format!("(version: 1, messages: [{message}], structs: {{{structs}}})")).unwrap_err().to_string()
    };
    let doubling = (0..40).map(|n| format!(r#""S{n}": [("_", Struct("S{0}")), ("_", Struct("S{0}"))],"#, n + 1));

    assert!(using(r#""S0": [("again", List(Struct("S0")))]"#).contains("does a struct hold itself?"));
    assert!(using(&(doubling.collect::<String>() + r#""S40": []"#)).contains("more than 10000 fields"));
    let tables = format!(r#""S0": [("t", {}U8{})]"#, "Table(U8, ".repeat(20), ")".repeat(20));
    assert!(using(&tables).contains("nest more than 48 deep"));
    assert!(schema_of(&with_fields(&format!(r#"("a", {}U8)"#, "List(".repeat(100_000)))).is_err());
}

#[test]
fn a_newer_schema_is_named_as_that() {
    assert!(schema_of("(version: 2, things: [])").unwrap_err().to_string().contains("newer acreplay"));
}

#[test]
fn a_copy_stands_in_for_its_whole_file() {
    let schema = edited("chess", r#"(code: Action(0x026A), name: "ChessQuit""#, "// (");
    assert!(schema.type_of(Code::Action(0x026A)).is_none());
    assert_eq!(schema.types().len(), Schema::builtin().types().len() - 1);
}

#[test]
fn an_extra_file_replaces_by_name_or_by_code() {
    let text =
        r#"(version: 1, messages: [(code: S2c(0xF74D), name: "UpdateMotion"), (code: S2c(0xF74B), name: "Mine")])"#;
    let schema = Schema::with(vec![SchemaSource::of_user("a.ron".to_owned(), "a", text.to_owned())]).unwrap();

    assert_eq!(schema.type_named(ToClient, "UpdateMotion").unwrap().code, Code::S2c(0xF74D));
    assert!(schema.type_of(Code::S2c(0xF74C)).is_none());
    assert!(schema.type_named(ToClient, "SetState").is_none());
}

#[test]
fn flag_names_agree_with_the_types_that_the_replay_uses() {
    let schema = Schema::builtin();
    let names_of = |path: &str| -> Vec<String> {
        let field = schema.fields().iter().find(|field| field.path == path).unwrap();
        let FieldKind::Number(Meaning::Flags(names)) = &field.kind else { panic!("{path} is no flag word") };
        names.of_bits(u32::MAX.into()).map(Into::into).collect()
    };

    assert_eq!(names_of("physics.state"), PhysicsState(u32::MAX).names().collect::<Vec<_>>());
    assert_eq!(names_of("description.description_flags"), DescriptionFlags(u32::MAX).names().collect::<Vec<_>>());
}

#[test]
fn every_schema_file_is_embedded() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/protocol/schema")).unwrap();
    let mut on_disk: Vec<_> = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    on_disk.sort();
    assert_eq!(Schema::builtin_files().map(|(name, _)| name).collect::<Vec<_>>(), on_disk);
}
