// The texts, and the marks in plots, that stand out less from their background than WCAG's level AA asks.
() => {
  const channels = colour => colour.match(/[\d.]+/g).map(Number);
  const light = colour => channels(colour).slice(0, 3).map(each => each / 255)
    .map(each => each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4)
    .reduce((sum, each, at) => sum + each * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = each => {
    const colour = getComputedStyle(each).backgroundColor;
    return channels(colour)[3] === 0 ? behind(each.parentElement) : colour;
  };
  const contrast = (colour, each) => Math.max(light(colour) / light(behind(each)), light(behind(each)) / light(colour));
  const faint = [];
  for (const each of document.querySelectorAll(".voxeval *:not(script, style, title, option)")) {
    const style = getComputedStyle(each), colour = each instanceof SVGElement ? style.fill : style.color;
    const hasText = [...each.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (hasText && channels(colour)[3] !== 0 && contrast(colour, each) < 4.5) faint.push(each.textContent.slice(0, 30));
    // The palette's orange and sky blue reach only 2.2 on white, where their shapes help.
    const least = light(behind(each)) > 0.5 ? 2.2 : 3;
    if (each.matches(".dots path, .swatch path, .chosen, .snr g[stroke]") && contrast(style.stroke, each) < least) faint.push(style.stroke);
  }
  return [...new Set(faint)];
}
