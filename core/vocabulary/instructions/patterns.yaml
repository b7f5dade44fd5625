# How English instructions are put. The first pattern that matches a whole sentence, in any case, says what it asks for.
#
# A pattern names a `kind` of the catalog, or only a `category`. With `by_words`, the kind is the one of that category
# whose `words` the sentence has. The groups are the `target`, its new state (`after`), a new action (`verb`), a
# transition's `effect` and a `count`. `told` is an action in the third person, and `acting` a target with its action.
# {name} stands for one of the terms.
terms:
  target: '(?P<target>.+?)'
  after: '(?P<after>.+?)'
  whole: '(?:it|this|everything|(?:(?:the|this) )?(?:whole |entire |overall )?(?:video|clip|scene|footage|frame|image|picture)(?:''s)?)'
  add: '(?:add|put|place|insert|introduce|include|overlay|attach|superimpose)'
  remove: '(?:remove|erase|delete|eliminate|get rid of|take (?:out|away|off)|clear away)'
  replace: '(?:replace|swap(?: out)?|substitute|exchange|switch)'
  change: '(?:change|turn|transform|convert|switch|set|alter|modify|adjust|morph)'
  restyle: '(?:restyle|stylize|redraw|render)'
  make: '(?:make|have|let)'
  into: '(?:in)?to'
  rest: '(?:\b.*)?'
  number: '(?P<count>\d{1,4}|one|two|three|four|five|six|seven|eight|nine|ten)'
  color: '(?:(?:dark|light|bright|pale|deep|vivid|vibrant|neon|pastel|navy|sky|hot|pure|matte|metallic)[ -])?(?:red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver|golden|gold|beige|tan|teal|cyan|magenta|violet|turquoise|crimson|maroon|navy|indigo|lavender)'
  weather: '(?:rain|snow|fog|mist|hail|drizzl|blizzard|downpour|overcast|(?:thunder|sand|snow|rain)?storm|sunn|cloud(?=y)|wind(?=y))(?:e|g?y|i?ing|fall|s)?'
  art: '(?:style|aesthetic|painting|drawing|sketch|cartoon|animation|anime|art|watercolou?r|illustration|comic(?: book)?|render|print)'
  background: '(?:the )?(?:(?!the |in )[\w-]+,? ){0,4}(?:background|backdrop|setting|surroundings)(?: behind .+?)?'
  effects: '(?:effects?|aura|glow|halo|sparkles|sparks|particles|flames|lightning)'
  happening: '(?:dissolve|disintegrate|explode|shatter|melt|vanish|disappear|burst(?! (?:into|out) (?:\w+ )?(?:laugh|tears|cry|song))|freeze|crumble|evaporate|catch fire|ignite|(?:turn|transform) {into})'
  happens: '(?:(?:dissolve|disintegrate|explode|shatter|melt|vanishe|disappear|burst|freeze|crumble|evaporate|ignite)s|catches fire)'
  midway: '(?:halfway|partway|midway)(?: through(?: the \w+)?)?'
  shot: '(?:view|viewpoint|angle|shot|perspective)'
  # A sentence about filming opens with one of its verbs, or has the camera or a kind of shot as its object.
  filming: '(?=(?:zoom|dolly|pan|tilt|boom|crane|orbit|arc|circle around|track|follow|film|shoot|view|show .+ (?:from|in profile)|look (?:down|up)|push in|pull (?:back|out|away))\b|(?:\w+ (?:up |down )?)?the (?:camera|{shot})\b|(?:\w+ )(?:{whole} )?(?:{into} )?an? (?:[\w''-]+ )*?(?:{shot}|zoom|dolly|pan|camera (?:move|motion)\w*)\b|.*\b(?:with|by) the camera$)'

patterns:
  - {kind: transition, is: '(?:.*?\b(?:an?|the) (?P<effect>[\w -]+?) |.*?)transition\b(?:.*\b(?:{into}|reveal(?:s|ing)?|reach|show(?:s|ing)?) {after}|.*)'}
  - {kind: transition, is: '(?P<effect>fade|wipe|cut|dissolve|cross-?fade) (?:{whole} )?(?:from .+ )?to {after}'}

  - {kind: increase, is: '(?:increase|raise) (?:the (?:number|count|amount|quantity) of )?{target}(?: from \w+)? to {number}{rest}'}
  - {kind: decrease, is: '(?:decrease|reduce|lower) (?:the (?:number|count|amount|quantity) of )?{target}(?: from \w+)? to {number}{rest}'}
  - {kind: decrease, is: '(?:keep|leave) (?:only|just) {number} (?:of )?{target}'}
  - {category: quantity_modification, is: '{change} the (?:number|count) of {target}(?: from \w+)? to {number}{rest}'}
  - {kind: increase, is: '(?:(?:increase|raise|double|triple) the (?:number|count) of|duplicate|{add} (?:\w+ )?more) {target}'}
  - {kind: decrease, is: '(?:decrease|reduce|lower|halve) the (?:number|count) of {target}'}

  - {kind: zoom in, is: '{filming}.*\bzoom(?:ing)?(?: \w+ly| the camera)?[ -]in(?:to)?\b.*'}
  - {kind: zoom out, is: '{filming}.*\bzoom(?:ing)?(?: \w+ly| the camera)?[ -]out\b.*'}
  - {kind: arc shot, is: '{filming}.*\b(?:arc|orbit|circle|(?:move|rotate|swing)\b.* around)\b.*'}
  - {kind: tracking, is: '{filming}.*\b(?:track|follow)(?:ing)?\b.*'}
  - {kind: boom up, is: '{filming}.*\b(?:(?:boom|crane|move the camera)\b.*\bup(?:wards?)?|raise|lift|rise)\b.*'}
  - {kind: dolly out, is: '{filming}.*\b(?:dolly[ -]out|(?:dolly|move|pull|draw)\b.*\b(?:away|back|backwards?|out|f[au]rther))\b.*'}
  - {kind: dolly in, is: '{filming}.*\b(?:dolly[ -]in|(?:dolly|move|push|bring)\b.*\b(?:closer|forward|towards?)|push(?: the camera)? in)\b.*'}
  - {category: camera_motion_editing, is: '{filming}(?:.*\b)?(?P<after>(?:pan|tilt|boom|roll|truck)(?: the camera)?(?: to the)? (?:left|right|up|down))\b.*'}
  - {kind: high angle, is: '{filming}.*\b(?:high(?:er)?|above|overhead|aerial|bird.?s.eye|top.down|look down)\b.*'}
  - {kind: low angle, is: '{filming}.*\b(?:low(?:er)?[ -](?:camera )?{shot}|below|ground.level|worm.?s.eye|look up)\b.*'}
  - {kind: side view, is: '{filming}.*\b(?:side[ -]{shot}|from the side|profile)\b.*'}
  - {kind: front view, is: '{filming}.*\b(?:front(?:al|.facing)?[ -]{shot}|from the front|head.on)\b.*'}
  - {category: camera_angle_editing, is: '{filming}{change} .*?to (?:an? )?(?P<after>.+? {shot}){rest}'}

  - {kind: weather shift, is: '(?:{change}|{replace}|shift) the weather(?: \w+)*? (?:{into}|with) {after}'}
  - {kind: weather shift, is: '(?:{make} (?:{whole}|the weather)|{add}|{change} {whole} {into}) (?P<after>(?:an? )?(?:(?:heavy|light|thick|dense|falling|gentle|torrential) )?{weather}(?: day| weather)?)(?: \w+ly| (?:to|in|over) {whole})?'}

  - {kind: restyle_background, is: '(?:{restyle}|repaint) (?:only )?{background} (?:{into}|as|in) {after}'}
  - {kind: restyle_background, is: '(?:{change}|{make}) (?:only )?{background} (?:{into}|look like) (?P<after>.*\b{art})'}
  - {kind: replace_background, is: '(?:{replace}|{change}) {background} (?:with|for|{into}) {after}'}

  - {category: style_editing, by_words: true, is: '(?:{change}|{make}|{restyle}|repaint|cast|give|paint|draw|(?:re)?imagine|recreate|edit)(?: the style of)?(?: {whole}(?: style)?| the style|(?= {into} ))(?: {into}| as if it were| as| in| with| look like| have)?(?: an?| the)? (?P<after>(?!the )(?:.*\b{art}|.+ look|black.and.white|monochrome|gr[ae]yscale|sepia|cyberpunk|low.poly|pixelated))(?: video)?(?:,.*| (?:with|of|while|that) .*)?'}
  - {category: style_editing, by_words: true, is: '{change} (?:the style(?: of {whole})?|{whole} style) {into}(?: an?| the)? {after}'}
  - {category: style_editing, by_words: true, is: '(?:apply|use|adopt|imitate|{add})(?: the (?:look|aesthetic) of)?(?: an?| the)? (?P<after>.*?\b(?:{art}|filter))(?: editing| effects?| filter)?(?: (?:to|on|across) (?:{whole}.*|the .+ (?:video|clip|scene|footage)))?'}

  - {kind: color adjustment, is: '{change} the colou?rs? of {target}(?: from [\w -]+?)? {into} {after}'}
  - {kind: color adjustment, is: "{change} {target}(?:'s)? colou?rs?(?: from [\\w -]+?)? {into} {after}"}
  - {kind: color adjustment, is: '(?:{change}|{make}|paint|dye|tint|(?:re)?colou?r) {target}(?: from {color})?(?: {into}| in| be| appear)?(?<! the)(?<! and) (?P<after>{color}(?: and {color})?)(?: in colou?r| colou?r)?'}

  - {kind: subject scaling, after: larger, is: '(?:enlarge|magnify|(?:scale|size) up|increase the (?:size|scale) of|double the size of) {target}(?: (?:to|by) .*)?'}
  - {kind: subject scaling, after: smaller, is: '(?:shrink|miniaturi[sz]e|(?:scale|size) down|(?:decrease|reduce|halve) the (?:size|scale) of) {target}(?: (?:to|by) .*)?'}
  - {kind: subject scaling, after: larger, is: '(?:{make}|scale) {target}(?: look| appear| grow)?(?: much| \w+ly| \w+ times)? (?:larger|bigger|taller|giant|huge|gigantic|twice as (?:big|large)|(?:to )?twice (?:its|the)){rest}'}
  - {kind: subject scaling, after: smaller, is: '(?:{make}|scale) {target}(?: look| appear)?(?: much| \w+ly| \w+ times)? (?:smaller|tiny|miniature|(?:to )?half (?:its|the)){rest}'}

  - {kind: decoration effect, is: '(?:{add}|apply) (?P<after>(?:(?! (?:on|to|in|with) ).)*?\b{effects}) (?:to|around|on|surrounding|over) {target}'}
  - {kind: decoration effect, is: '(?:surround|wrap|envelop|adorn) {target} (?:with|in) {after}'}
  - {kind: decoration effect, is: 'give {target} (?P<after>an? .*\b{effects})'}
  - {kind: event effect, is: '(?:{midway},? )?{make} {target}(?: \w+ly)? (?P<verb>{happening}\b.*?)(?:,? {midway})?'}
  - {kind: event effect, is: '(?:{midway},? )?(?=the ){target}(?: \w+ly)? (?P<told>{happens}\b.*?)(?:,? {midway})?'}

  - {kind: restyle_object, is: '{restyle} {target} (?:into|as) {after}'}
  - {kind: restyle_object, is: '{restyle} (?P<target>.+) (?:to|in) {after}'}
  - {kind: restyle_object, is: '{make} {target} (?:look |appear )?(?:like it is |as if )?(?:made of|made from|out of|carved from) {after}'}
  - {kind: restyle_object, is: '{change} the (?:material|texture) of {target} {into} {after}'}
  - {kind: restyle_object, is: '{change} {target} {into} (?:an? )?(?P<after>.+ style)'}

  - {kind: remove existing subject, is: '{remove} {target}(?: (?:from|in|out of) {whole}.*)?'}
  - {kind: remove existing subject, is: 'take {target} (?:out|away|off)(?: (?:of|from) .+)?'}
  - {kind: single subject motion, is: "{change} (?:the (?:action|motion|movement) of )?{target}(?:'s (?:action|motion|movement))?(?: from \\w+ing)? to (?P<after>\\w+ing\\b(?! \\w+s?$).*|\\w+ing \\w+ly)"}
  # Of several "with", the first that an article follows is taken to bring the new thing.
  - {kind: replace existing subject, is: '{replace} {target}(?: in {whole})? (?:with|for) (?P<after>an? .+)'}
  - {kind: replace existing subject, is: '{replace} {target}(?: in {whole})? (?:with|for) {after}'}
  - {kind: replace existing subject, is: '{replace} {target} by {after}'}
  - {kind: replace existing subject, is: '{change} (?!{whole} ){target}(?: in {whole})? (?:into|to(?= an? )|to(?= \w+s$)) {after}'}
  - {kind: position change, is: '(?:move|shift|relocate|reposition|(?:place|put|position)(?= the )) {target} (?:over |further )?(?P<after>(?:to|towards?|closer to|next to|behind|in front of|onto|into|away from) .+|(?:on|at|in|near|beside|under|above) (?:(?! to ).)+?)'}
  - {kind: add new subject, is: '{add} {after}'}
  # Anything that follows a noun phrase here is taken for a verb, and the reader checks that it could be one.
  - {kind: single subject motion, is: '{make} (?!{whole} )(?P<acting>.+)'}
