//! Just enough SVG.

use std::fmt::{Arguments, Write};

/// In pixels, from the top left.
pub(super) type Pixel = [f32; 2];

pub(super) const INK: &str = "#1f2933";
pub(super) const FAINT_INK: &str = "#66727f";
pub(super) const GRID: &str = "#e2e6ea";
/// One for each car or curve; told apart with the common kinds of colour blindness too.
pub(super) const SERIES: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#555555"];
/// The most characters of a name that are shown.
const MAX_LABEL_CHARS: usize = 28;

/// A rectangle of the page, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Frame {
    pub fn right(&self) -> f32 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f32 {
        self.top + self.height
    }
}

#[derive(Default)]
pub(super) struct Svg {
    body: String,
}

impl Svg {
    pub fn add(&mut self, markup: Arguments) {
        // Writing to memory cannot fail.
        let _ = self.body.write_fmt(markup);
    }

    pub fn rect(&mut self, Frame { left, top, width, height }: Frame, style: &str) {
        self.add(format_args!("<rect x='{left:.1}' y='{top:.1}' width='{width:.1}' height='{height:.1}' {style}/>\n"));
    }

    pub fn dot(&mut self, [x, y]: Pixel, radius: f32, style: &str) {
        self.add(format_args!("<circle cx='{x:.1}' cy='{y:.1}' r='{radius}' {style}/>\n"));
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Pixel>, colour: &str, width: f32) {
        self.shape("polyline", points, &format!("fill='none' stroke='{colour}' stroke-width='{width}'"));
    }

    /// A `polyline` or a `polygon`.
    pub fn shape(&mut self, element: &str, points: impl IntoIterator<Item = Pixel>, style: &str) {
        self.add(format_args!("<{element} points='"));
        let mut last = None;
        for point in points.into_iter().filter(|point| point.iter().all(|value| value.is_finite())) {
            let [x, y] = point.map(|value| (value * 10.0).round() / 10.0);
            if last.replace([x, y]) != Some([x, y]) {
                self.add(format_args!("{x},{y} "));
            }
        }
        self.add(format_args!("' {style}/>\n"));
    }

    /// Any text at all: it never becomes markup.
    pub fn text(&mut self, [x, y]: Pixel, text: &str, style: &str) {
        self.add(format_args!("<text x='{x:.1}' y='{y:.1}' {style}>"));
        for letter in text.chars() {
            match letter {
                '<' => self.body += "&lt;",
                '>' => self.body += "&gt;",
                '&' => self.body += "&amp;",
                '\0'..' ' | '\u{fffe}' | '\u{ffff}' => self.body.push(char::REPLACEMENT_CHARACTER),
                _ => self.body.push(letter),
            }
        }
        self.body += "</text>\n";
    }

    /// Small grey text; `anchor` is `start`, `middle` or `end`.
    pub fn note(&mut self, at: Pixel, text: &str, anchor: &str) {
        self.text(at, text, &format!("fill='{FAINT_INK}' font-size='12' text-anchor='{anchor}'"));
    }

    pub fn title(&mut self, at: Pixel, text: &str) {
        self.text(at, text, "font-size='20' font-weight='600'");
    }

    /// One entry of a legend.
    pub fn entry(&mut self, [x, y]: Pixel, colour: &str, text: &str) {
        self.line([[x, y - 4.0], [x + 16.0, y - 4.0]], colour, 3.0);
        self.text([x + 24.0, y], text, "");
    }

    pub fn finish(self, width: f32, height: f32) -> String {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width:.0}' height='{height:.0}' \
             viewBox='0 0 {width:.0} {height:.0}' font-family='Helvetica, Arial, sans-serif' font-size='13' \
             fill='{INK}' stroke-linejoin='round' stroke-linecap='round'>\n\
             <rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
            self.body
        )
    }
}

/// A name, cut short if it would crowd the page.
pub(crate) fn label(name: &str) -> String {
    name.char_indices().nth(MAX_LABEL_CHARS).map_or_else(|| name.into(), |(cut, _)| format!("{}…", &name[..cut]))
}
