// Fit equations to the screen, and take a link or a search to the passage that it means.
addEventListener("load", async () => {
  const article = document.querySelector("article") ?? document.body;  // the search page has none

  function fit() {
    for (const equation of article.querySelectorAll("div.math")) {
      equation.style.fontSize = "";
      for (let size = 95; size >= 50 && equation.scrollWidth > equation.clientWidth; size -= 5) {
        equation.style.fontSize = `${size}%`;
      }
    }
    // Printed columns lose their meaning if they wrap.
    for (const printed of article.querySelectorAll(".cell_output pre")) {
      printed.classList.toggle("tl-aligned", /\S {2,}\S/.test(printed.textContent) && !/.{101}/.test(printed.textContent));
    }
    const frames = ".tl-table, .pst-scrollable-table-container, .tag_live .text_html, .tl-aligned";
    for (const frame of article.querySelectorAll(frames)) {
      frame.classList.remove("tl-wide");  // which changes the table's width
      frame.classList.toggle("tl-wide", frame.scrollWidth > frame.clientWidth + 1);
    }
  }

  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  fit();
  addEventListener("resize", fit);
  article.addEventListener("toggle", fit, true);

  // Sphinx marks the words that were searched for only on pages without its search script, and this
  // theme loads that everywhere. It marks them after 10 ms, and leaves the reader at the top.
  if (article !== document.body) SphinxHighlight.highlightSearchWords();
  await new Promise(done => setTimeout(done, 20));
  // After a reload or Back, the browser has put the reader where they were.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    const marked = [...article.querySelectorAll(".highlighted")].filter(word => !word.closest("details"));
    const passage = marked.find(word => !word.closest("pre")) ?? marked[0];
    const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
    (target ?? passage)?.scrollIntoView({block: target ? "start" : "center", behavior: "instant"});
  }
  document.documentElement.dataset.fitted = "yes";
});

// On a small screen the contents are a drawer, which a link within the page would leave open.
addEventListener("click", event => event.target.closest("a[href*='#']")?.closest("dialog")?.close());

// Search matches letter for letter. Take "tokenizer" and "Renyi" for the book's own spellings.
function respelt(word) {
  const indexed = [...Object.keys(Search._index.terms), ...Object.keys(Search._index.titleterms)];
  const stem = spelling => new Stemmer().stemWord(spelling.toLowerCase());
  const british = word.replace(/iz(?=e|ing|ation)/i, "is");
  if (british !== word && indexed.includes(stem(british))) return british;
  const plain = term => term.normalize("NFD").replace(/\p{M}/gu, "");
  const wanted = stem(word);
  return indexed.find(term => term !== wanted && plain(term) === wanted) ?? word;
}

document.addEventListener("readystatechange", () => {
  if (!window.Scorer) return;
  // Search ranks the names of functions above everything. Put them, and their page, after the prose.
  Scorer.score = ([page, , , , score]) => (page === "book/api" ? score / 100 : score);
  const search = Search.query;
  // A name from the code, such as models.training or max_tokens, stays as it was typed.
  Search.query = query => search(query.replace(/(?<!\S)\p{L}+(?!\S)/gu, respelt));
}, {once: true});
