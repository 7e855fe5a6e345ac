// What a reader could not read on this page: text of too little contrast, and anything cut off.
() => {
  const article = document.querySelector("article") ?? document.body;
  const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  function luminance(layers) {
    for (const colour of ["white", ...layers]) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => byte / 255)
      .map(c => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05; // as WCAG 2 defines contrast
  }
  const faint = new Map(), cut = new Set(), known = new Map();
  for (const element of article.querySelectorAll("*")) {
    if (!element.checkVisibility({visibilityProperty: true, opacityProperty: true})) continue;
    if (element.closest("mjx-assistive-mml, .headerlink, .copybtn, .sr-only")) continue;
    const style = getComputedStyle(element), box = element.getBoundingClientRect();
    const name = `${element.localName}.${element.className} ${element.textContent.slice(0, 40)}`;
    const clips = style.overflowX !== "visible" && element.scrollWidth > element.clientWidth + 2;
    // A wide table may scroll, if the page says so.
    if (!element.closest("mjx-container, svg, .tl-wide") && (clips || box.left < 0 || box.right > innerWidth + 1)) cut.add(name);
    if (![...element.childNodes].some(node => node.nodeType === 3 && node.data.trim())) continue;
    const layers = [];
    for (let up = element; up; up = up.parentElement) layers.unshift(getComputedStyle(up).backgroundColor);
    const behind = layers.filter(colour => colour !== "rgba(0, 0, 0, 0)"), key = `${style.color} on ${behind.at(-1)}`;
    if (!known.has(key)) known.set(key, luminance([...behind, style.color]) / luminance(behind));
    if (Math.max(known.get(key), 1 / known.get(key)) < 4.5) faint.set(key, name);
  }
  return {faint: [...faint].map(String), cut: [...cut].slice(0, 5)};
}
