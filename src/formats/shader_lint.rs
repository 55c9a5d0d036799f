//! Reads shader definitions keyword by keyword as ioquake3's renderers do, for their files and their errors.

use bstr::ByteSlice;

use super::shader::{Token, Tokenizer};

/// The number of tokens above which a definition is skipped. Known definitions have a few hundred.
const MAX_DEFINITION_TOKENS: usize = 100_000;
const MAX_STAGES: usize = 8;
const MAX_ANIMATION_FRAMES: usize = 8;
const MAX_TEXTURE_MODIFIERS: usize = 4;
const SKY_BOX_SIDES: [&str; 6] = ["rt", "bk", "lf", "ft", "up", "dn"];

// Each vocabulary is a list of lower-case words.
const CULL_MODES: &str = "none twosided disable back backside backsided";
const WAVE_FUNCTIONS: &str = "sin square triangle sawtooth inversesawtooth noise";
const COLOR_GENERATORS: &str = "wave const identity identitylighting entity oneminusentity vertex exactvertex \
                                vertexlit exactvertexlit lightingdiffuse oneminusvertex";
const ALPHA_GENERATORS: &str =
    "wave const identity entity oneminusentity vertex lightingspecular oneminusvertex portal";
const SOURCE_BLEND_MODES: &str = "add filter blend gl_one gl_zero gl_dst_color gl_one_minus_dst_color \
                                  gl_src_alpha gl_one_minus_src_alpha gl_dst_alpha gl_one_minus_dst_alpha \
                                  gl_src_alpha_saturate";
const DESTINATION_BLEND_MODES: &str = "gl_one gl_zero gl_src_alpha gl_one_minus_src_alpha gl_dst_alpha \
                                       gl_one_minus_dst_alpha gl_src_color gl_one_minus_src_color";
const DEFORMATIONS: &str = "projectionshadow autosprite autosprite2 bulge wave normal move text0 text1 text2 \
                            text3 text4 text5 text6 text7";

/// Something that one line of a shader definition contains.
#[derive(Debug, PartialEq)]
pub(crate) enum ShaderItem {
    /// The path of an image.
    Image(Vec<u8>),
    /// The path of a video.
    Video(Vec<u8>),
    /// An error.
    Error {
        /// The description, such as "`cull` lacks a value".
        cause: String,
        /// Whether the engine discards the definition. Otherwise it ignores the line.
        is_fatal: bool,
        /// The lower-case word that ioquake3 does not know, which another engine may accept.
        unknown_word: Option<String>,
    },
}

/// Calls `visit` with the shader name, the line number and the value of each item in the shader file `text`.
pub(crate) fn visit_shader_items(text: &[u8], mut visit: impl FnMut(&[u8], usize, ShaderItem)) {
    let mut tokens = strip_comments(Tokenizer::new(text));
    let mut name: &[u8] = &[];
    while let Some(token) = tokens.next() {
        if token.text != b"{" {
            name = token.text;
            continue;
        }
        let mut depth = 1;
        let mut body = Vec::new();
        while depth > 0
            && body.len() < MAX_DEFINITION_TOKENS
            && let Some(token) = tokens.next()
        {
            depth += usize::from(token.text == b"{");
            depth -= usize::from(token.text == b"}");
            body.push(token);
        }
        let visit = &mut |line, item| visit(name, line, item);
        let mut parser = DefinitionParser { tokens: body.into_iter().peekable(), keyword: token, visit };
        // `ShaderFile::parse` reports a definition without a closing brace.
        if depth == 0 && parser.parse_definition().is_none() {
            parser.report_error("reads the brace on its line as a value", true);
        }
    }
}

/// Removes the `//` comments that start inside a word, as the engine does before it splits the text.
fn strip_comments(tokens: Tokenizer<'_>) -> impl Iterator<Item = Token<'_>> {
    let mut comment_line = None;
    tokens.filter_map(move |mut token| {
        if comment_line == Some(token.line) {
            return None;
        }
        if let Some((word, _)) = token.text.split_once_str("//") {
            comment_line = Some(token.line);
            token.text = word;
        }
        Some(token)
    })
}

struct DefinitionParser<'a, 'b> {
    tokens: std::iter::Peekable<std::vec::IntoIter<Token<'a>>>,
    /// The keyword whose values are being read.
    keyword: Token<'a>,
    visit: &'b mut dyn FnMut(usize, ShaderItem),
}

impl<'a> DefinitionParser<'a, '_> {
    /// Parses up to the closing brace. Returns `None` if a keyword has consumed that brace.
    fn parse_definition(&mut self) -> Option<()> {
        let mut stage_count = 0;
        loop {
            match &self.read_keyword()?[..] {
                [b'}', ..] => return Some(()),
                [b'{', ..] => {
                    stage_count += 1;
                    if stage_count == MAX_STAGES + 1 {
                        self.report_error("starts a ninth stage, and eight are allowed", true);
                    }
                    self.parse_stage()?;
                }
                [b'q', b'e', b'r', ..] | [b'q', b'3', b'm', b'a', b'p', ..] | b"tesssize" => self.skip_line(),
                b"nomipmaps" | b"nopicmip" | b"polygonoffset" | b"entitymergable" | b"portal" => {}
                b"surfaceparm" | b"light" | b"clamptime" => _ = self.read_optional_value(),
                b"sort" => _ = self.read_value(false),
                b"cull" => _ = self.read_choice(CULL_MODES),
                b"deformvertexes" => _ = self.parse_deformation(),
                b"skyparms" => _ = self.parse_sky(),
                b"fogparms" => {
                    if self.parse_vector(true).is_some() {
                        self.read_value(false);
                    }
                    self.skip_line();
                }
                _ => self.report_unknown_keyword(),
            }
        }
    }

    fn parse_stage(&mut self) -> Option<()> {
        let mut modifier_count = 0;
        loop {
            match &self.read_keyword()?[..] {
                [b'}', ..] => return Some(()),
                b"detail" | b"depthwrite" => {}
                b"map" | b"clampmap" => {
                    if let Some(image) = self.read_value(true) {
                        self.report_image(image);
                    }
                }
                b"animmap" => _ = self.parse_animation(),
                b"videomap" => {
                    if let Some(video) = self.read_value(true) {
                        let directory: &[u8] =
                            if video.find_byteset("/\\").is_some() { b"" } else { b"video/" };
                        (self.visit)(self.keyword.line, ShaderItem::Video([directory, video].concat()));
                    }
                }
                b"alphafunc" => _ = self.read_choice("gt0 lt128 ge128"),
                b"depthfunc" => _ = self.read_choice("lequal equal"),
                b"blendfunc" => {
                    let source = self.read_choice(SOURCE_BLEND_MODES);
                    if source.is_some_and(|source| !matches!(&source[..], b"add" | b"filter" | b"blend")) {
                        self.read_choice(DESTINATION_BLEND_MODES);
                    }
                }
                b"rgbgen" => match self.read_choice(COLOR_GENERATORS).as_deref() {
                    Some(b"wave") => _ = self.parse_wave(),
                    Some(b"const") => _ = self.parse_vector(false),
                    _ => {}
                },
                b"alphagen" => match self.read_choice(ALPHA_GENERATORS).as_deref() {
                    Some(b"wave") => _ = self.parse_wave(),
                    Some(b"const") => _ = self.read_optional_value(),
                    Some(b"portal") => _ = self.read_value(false),
                    _ => {}
                },
                b"tcgen" | b"texgen" => {
                    if self.read_choice("environment lightmap texture base vector").as_deref()
                        == Some(b"vector")
                    {
                        self.parse_vector(false);
                        self.parse_vector(false);
                    }
                }
                b"tcmod" => {
                    modifier_count += 1;
                    if modifier_count == MAX_TEXTURE_MODIFIERS + 1 {
                        self.report_error("is the fifth in its stage, and four are allowed", true);
                    }
                    self.parse_texture_modifier();
                    self.skip_line();
                }
                _ => self.report_unknown_keyword(),
            }
        }
    }

    fn parse_animation(&mut self) -> Option<()> {
        self.read_value(true)?;
        let frames: Vec<&[u8]> = std::iter::from_fn(|| self.read_optional_value()).collect();
        for frame in frames.iter().take(MAX_ANIMATION_FRAMES) {
            self.report_image(frame);
        }
        if frames.len() > MAX_ANIMATION_FRAMES {
            self.report_error("has more than eight images", false);
        }
        Some(())
    }

    fn parse_sky(&mut self) -> Option<()> {
        let outer_box = self.read_value(false)?;
        // `full` and `half` are legacy values that name no images.
        if !matches!(outer_box, b"-" | b"full" | b"half") {
            for side in SKY_BOX_SIDES {
                self.report_image(&[outer_box, b"_", side.as_bytes(), b".tga"].concat());
            }
        }
        self.skip_values(2)
    }

    fn parse_deformation(&mut self) -> Option<()> {
        match &self.read_choice(DEFORMATIONS)?[..] {
            b"bulge" => self.skip_values(3),
            b"normal" => self.skip_values(2),
            b"wave" => {
                if self.read_value(false)?.iter().all(|byte| b"0.".contains(byte)) {
                    self.report_error("divides by 0", false);
                }
                self.parse_wave()
            }
            b"move" => self.skip_values(3).and_then(|()| self.parse_wave()),
            _ => Some(()),
        }
    }

    fn parse_texture_modifier(&mut self) -> Option<()> {
        match &self.read_choice("turb scale scroll stretch transform rotate entitytranslate")?[..] {
            b"turb" => self.skip_values(4),
            b"scale" | b"scroll" => self.skip_values(2),
            b"stretch" => self.parse_wave(),
            b"transform" => self.skip_values(6),
            b"rotate" => self.skip_values(1),
            _ => Some(()),
        }
    }

    fn parse_wave(&mut self) -> Option<()> {
        self.read_choice(WAVE_FUNCTIONS)?;
        self.skip_values(4)
    }

    fn parse_vector(&mut self, is_fatal: bool) -> Option<()> {
        let is_valid = self.read_optional_value() == Some(b"(")
            && (0..3).all(|_| self.read_optional_value().is_some())
            && self.read_optional_value() == Some(b")");
        if !is_valid {
            self.report_error("needs three numbers in parentheses, with spaces around each", is_fatal);
        }
        is_valid.then_some(())
    }

    fn read_keyword(&mut self) -> Option<Vec<u8>> {
        let token = self.tokens.next()?;
        // The last real keyword stays the subject of an error about the closing brace.
        if token.text != b"}" {
            self.keyword = token;
        }
        Some(token.text.to_ascii_lowercase())
    }

    fn read_optional_value(&mut self) -> Option<&'a [u8]> {
        self.tokens.next_if(|token| token.line == self.keyword.line).map(|token| token.text)
    }

    fn read_value(&mut self, is_fatal: bool) -> Option<&'a [u8]> {
        let value = self.read_optional_value();
        if value.is_none() {
            self.report_error("lacks a value", is_fatal);
        }
        value
    }

    fn skip_values(&mut self, value_count: usize) -> Option<()> {
        (0..value_count).try_for_each(|_| self.read_value(false).map(drop))
    }

    fn skip_line(&mut self) {
        while self.read_optional_value().is_some() {}
    }

    /// Reads a value in lower case, and reports it unless `vocabulary` contains it.
    fn read_choice(&mut self, vocabulary: &str) -> Option<Vec<u8>> {
        let value = self.read_value(false)?;
        if !vocabulary.split(' ').any(|word| value.eq_ignore_ascii_case(word.as_bytes())) {
            let cause =
                format!("`{}` is not a value of `{}`", format_word(value), format_word(self.keyword.text));
            self.report_unknown_word(cause, false, value);
        }
        Some(value.to_ascii_lowercase())
    }

    fn report_image(&mut self, path: &[u8]) {
        // Names such as `$lightmap` and `*white` are built into the engine. A brace has its own error.
        if !matches!(path.first(), None | Some(b'$' | b'*' | b'}')) {
            (self.visit)(self.keyword.line, ShaderItem::Image(path.to_vec()));
        }
    }

    /// Reports the keyword and skips its values, so that the rest is also parsed for engines that know it.
    fn report_unknown_keyword(&mut self) {
        let Token { text, line, .. } = self.keyword;
        self.report_unknown_word(format!("`{}` is not a keyword", format_word(text)), true, text);
        while self.tokens.next_if(|token| token.line == line && !matches!(token.text, b"{" | b"}")).is_some()
        {
        }
    }

    fn report_unknown_word(&mut self, cause: String, is_fatal: bool, word: &[u8]) {
        let unknown_word = Some(format_word(word).to_ascii_lowercase());
        (self.visit)(self.keyword.line, ShaderItem::Error { cause, is_fatal, unknown_word });
    }

    fn report_error(&mut self, description: &str, is_fatal: bool) {
        let cause = format!("`{}` {description}", format_word(self.keyword.text));
        (self.visit)(self.keyword.line, ShaderItem::Error { cause, is_fatal, unknown_word: None });
    }
}

fn format_word(word: &[u8]) -> String {
    word[..word.len().min(80)].to_str_lossy().into()
}
