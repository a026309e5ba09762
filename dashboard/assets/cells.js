// How the grids show their cells. React sets each value as text.
(() => {
  const PUBMED = "https://pubmed.ncbi.nlm.nih.gov/";
  const LISTED_PAPERS = 2;
  const SEARCHED_PAPERS = 200;

  const wording = (value) => {
    if (Array.isArray(value)) return value.map(wording).join(", ");
    if (typeof value === "boolean") return value ? "yes" : "no";
    return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
  };

  window.dashAgGridFunctions = {
    wording,
    share: (value) => (value == null ? "" : `${Math.round(value * 100)}%`),
    figure(value) {
      if (value == null) return "";
      if (Number.isInteger(value) || Math.abs(value) >= 100) return String(Math.round(value));
      return Math.abs(value) < 0.001 ? value.toExponential(1) : value.toPrecision(3);
    },
  };

  window.dashAgGridComponentFunctions = {
    Linked({ value, data, colDef }) {
      const href = data[`${colDef.field}_to`];
      const text = wording(value);
      return href ? React.createElement("a", { href, className: "cell", tabIndex: -1 }, text) : text;
    },
    Search({ value }) {
      if (!String(value).startsWith(PUBMED)) return wording(value);
      return React.createElement("a", { href: value, target: "_blank", tabIndex: -1 }, "Search");
    },
    Papers({ value }) {
      const pmids = [value ?? []].flat().toReversed();
      if (!pmids.every(Number.isInteger)) return wording(value);
      const out = (text, path) =>
        React.createElement(
          "a",
          { key: path, href: PUBMED + path, target: "_blank", className: "pmid", tabIndex: -1 },
          text,
        );
      const links = pmids.slice(0, LISTED_PAPERS).map((pmid) => out(pmid, `${pmid}/`));
      const all = `?term=${pmids.slice(0, SEARCHED_PAPERS).join("+")}`;
      const more = pmids.length - links.length;
      return more ? [...links, out(`+${more}`, all)] : links;
    },
  };
})();
