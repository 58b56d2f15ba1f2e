//! A bar chart of times, as SVG.

/// One bar for each label, to scale, with the first one highlighted.
pub fn bars(title: &str, rows: &[(&str, f64)]) -> String {
    const ROW: usize = 30;
    let longest = rows.iter().map(|(_, time)| *time).fold(0.0, f64::max);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{}" font-family="sans-serif" font-size="14">
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="28" font-weight="bold">{title}</text>
"##,
        60 + rows.len() * ROW
    );
    for (index, (label, time)) in rows.iter().enumerate() {
        let (top, width) = (48 + index * ROW, time / longest * 400.0);
        let (baseline, colour) = (top + 15, if index == 0 { "#1a7f37" } else { "#8c959f" });
        svg += &format!(
            r#"<text x="220" y="{baseline}" text-anchor="end">{label}</text><rect x="230" y="{top}" width="{width:.1}" height="20" fill="{colour}"/><text x="{:.1}" y="{baseline}">{time:.2} ms</text>
"#,
            width + 238.0
        );
    }
    svg + "</svg>\n"
}
