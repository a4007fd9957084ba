-- Reduce pandoc's reading of a document to the text that a reader of the finished document would see.

local filter
-- Patterns for the names of LaTeX's commands and environments, and Sphinx's directives, that hold no prose.
local SETTINGS = [[^index label ref$ cite bib space style color counter picture ^algorithm
  ^input ^include ^todo ^comment]]
local DIRECTIVES = [[^toctree$ ^index$ ^currentmodule$ ^literalinclude$ ^todo$ ^output$ ^testcode$ ^testsetup$
  ^testoutput$ ^automodule$ ^autoclass$ ^autofunction$ ^automethod$ ^autosummary$]]

local function is_among(patterns, name)
  for pattern in patterns:gmatch("%S+") do
    if name:find(pattern) then return true end
  end
end

-- Pandoc would drop the text in a LaTeX command or environment that a package or another file defines.
local function unknown_latex(raw)
  if raw.format == "html" then return nil end
  local name, text = raw.text:match("^\\begin{(.-)}(.*)\\end%b{}%s*$")
  if not name then name, text = raw.text:match("^\\(%a+).-(%b{})%s*$") end
  local marks_a_word = raw.t == "RawInline" and raw.text:find("^\\%a+%s*%b{}%s*$")
  if not name or is_among(SETTINGS, name) then return {} end
  if not marks_a_word and not text:find("%a+%s+%a+%s+%a+") then return {} end
  if name:find("^tab") then text = text:gsub("&", "\n\n"):gsub("\\\\", "\n\n") end -- A table of some package.
  -- The empty table of files keeps the sandbox closed.
  local is_read, read = pcall(pandoc.read, text:gsub("^%b[]", ""), "latex+raw_tex", nil, {})
  local blocks = is_read and read.blocks:walk(filter) or {}
  if raw.t == "RawBlock" then return blocks end
  return text:find("%.%s*}$") and pandoc.Note(blocks) or pandoc.utils.blocks_to_inlines(blocks)
end

filter = {
  RawBlock = unknown_latex,
  RawInline = unknown_latex,
  Cite = function() return {} end,
  Math = function(math)
    local needs_tex = math.text:find("\\") and pandoc.write(pandoc.Pandoc(math), "plain"):find("\\")
    if math.mathtype == "DisplayMath" or needs_tex then
      return pandoc.Span(math.text, { ["data-wordstill-left-out"] = "code" })
    end
  end,
  Code = function(code) -- A Sphinx role, such as :func:`~os.getcwd` or :ref:`the guide <guide>`.
    if is_among("^rfc$ ^pep$", code.attributes.role or "") and code.text:find("^%d+$") then
      return pandoc.Str(code.attributes.role:upper() .. " " .. code.text)
    elseif code.attributes.role then
      return pandoc.Code(code.text:match("^(.-)%s+<.*>$") or code.text:gsub("^~.*%.", ""):gsub("^[!~.]", ""))
    end
  end,
  Link = function(link) -- A reference to another file shows only an id.
    local is_id = "#" .. pandoc.utils.stringify(link) == link.target
    if is_id and link.classes:includes("cross-reference") then return {} end
  end,
  Div = function(div)
    local name, first = div.classes[1] or "", div.content[1]
    if is_among(DIRECTIVES, name) then return {} end
    if is_among("^version%a+$ ^deprecated$", name) and first and first.t == "Para" then
      first.content:remove(1) -- The version's number.
      return div
    end
  end,
  Inlines = function(inlines) -- Close the gap that a citation leaves before a stop.
    for n = #inlines, 2, -1 do
      local before = inlines[n - 1]
      if inlines[n].t == "Code" and before.t == "Str" then
        before.text = before.text:gsub("{[%a:]+}$", "") -- A role of MyST, in a notebook.
      elseif inlines[n].t == "Str" and inlines[n].text:find("^[.,;:)]+$") then
        if before.t == "Space" or before.t == "SoftBreak" then inlines:remove(n - 1) end
        if before.t == "Str" then before.text = before.text:gsub("\u{a0}$", "") end
      end
    end
    return inlines
  end,
}

function Pandoc(document)
  local title, abstract = document.meta.title, document.meta.abstract
  local head = pandoc.Blocks(title and { pandoc.Header(1, pandoc.utils.stringify(title)) } or {})
  return pandoc.Pandoc(head .. pandoc.Blocks(abstract or {}) .. document.blocks):walk(filter)
end
