//! The shader, BSP and MD3 parsers.

use pakstack::demo::openarena::build_bsp;
use pakstack::formats::bsp::{BspMap, list_model_shaders};
use pakstack::formats::shader::ShaderFile;

fn list_definition_names(file: &ShaderFile) -> Vec<String> {
    file.definitions.iter().map(|definition| definition.name.to_string()).collect()
}

#[test]
fn parse_ignores_bom_line_endings_comments_and_spacing() {
    let expected_file = ShaderFile::parse(b"a\n{\n{\nmap a.tga\n}\n}\nb { }");
    for text in [
        "\u{feff}a\r\n{\r\n\t{\r\n\t\tmap a.tga\r\n\t}\r\n}\r\nb\r\n{\r\n}\r\n",
        "// {\na { /* } */ { map   a.tga//old.tga\n } } b { } \0 }",
    ] {
        let file = ShaderFile::parse(text.as_bytes());
        assert!(file.syntax_error.is_none() && list_definition_names(&file) == ["a", "b"], "{text}");
        assert_eq!(file.definitions[0].text, expected_file.definitions[0].text);
    }
}

#[test]
fn parse_reports_syntax_error_when_brace_is_not_separate_token() {
    for (text, line, cause) in [
        ("a{\n}", 1, "`a{` has no opening brace"),
        ("a { }\nb\n{\n{map x }\n}", 5, "`}` closes nothing"),
        ("a { }\n\nb { }// end", 3, "`b` has no closing brace"),
        ("a { }\n{ }", 2, "`{` has no shader name before it"),
    ] {
        let syntax_error = ShaderFile::parse(text.as_bytes()).syntax_error.expect(text);
        assert_eq!((syntax_error.line, syntax_error.cause.as_str()), (line, cause));
    }
}

#[test]
fn list_images_returns_stage_and_sky_images() {
    let text =
        "a {\nqer_editorimage e.tga\nskyParms env/s 512 -\n{ map $lightmap }\n{ CLAMPMAP \"c d.tga\" }\n}";
    let images = ShaderFile::parse(text.as_bytes()).definitions[0].list_images();
    assert_eq!((images.len(), &images[0], &images[6]), (7, &"env/s_rt.tga".into(), &"c d.tga".into()));
}

#[test]
fn parse_never_panics_on_random_input() {
    let mut rng = fastrand::Rng::with_seed(8);
    let map = build_bsp("{ \"a\" \"b\" }", &["x", "y"]);
    let tokens = ["{", "}", " ", " ", "\n", "a", "//", "/*", "*/", "\"", "map"];
    for _ in 0..2000 {
        let mut bytes = map[..rng.usize(8..=map.len())].to_vec();
        let index = rng.usize(..bytes.len());
        bytes[index] = rng.u8(..);
        assert!(BspMap::parse(&bytes).map_or(true, |map| map.shaders.len() <= 2 * bytes.len() / 72));
        assert!(list_model_shaders(&[b"IDP3", &bytes[..]].concat()).len() <= bytes.len());

        let text: String = (0..30).map(|_| tokens[rng.usize(..tokens.len())]).collect();
        for definition in ShaderFile::parse(text.as_bytes()).definitions {
            assert!(definition.text.ends_with(b"}\n") || definition.text.ends_with(b"\"\n"), "{text:?}");
        }
    }
}
