# What the best edit of each case in `real-edits` shows (model-labelled). `focus` is what it leaves in view,
# `kept` what it doesn't touch, and `count` a thing with how many of it there are.
swan:
  {old: a black swan, new: a white cat, focus: the cat, kept: the green plants, count: [cats, 1],
   target: A white cat swims on a pond below green plants.}
watercolor:
  {old: a real photograph, new: a watercolor painting, focus: the skater, kept: the backpack, count: [skateboards, 1],
   target: A watercolor painting of a skater with a backpack on a country road.}
black_clothes:
  {old: people in white clothes, new: people in black clothes, focus: the fighters, kept: the green mat,
   target: Two fighters in black clothes wrestle on a green mat.}
football:
  {old: a football, focus: the boy, kept: the red cap, count: [people, 1],
   target: A boy in a red cap and a striped shirt stands under an empty grey sky.}
hat:
  {old: a bare head, new: a brown hat, focus: the hat, kept: the wooden wall, count: [hats, 1],
   target: A man in a brown hat talks in front of a wooden wall.}
lounge:
  {old: a grey brick wall, new: a fireplace, focus: the fireplace, kept: the woman's red hair, count: [people, 1],
   target: A woman decorates a Christmas tree in a lounge with a burning fireplace.}
bench:
  {old: a stone bench, new: a wooden bench, focus: the bench, kept: the couple, count: [people, 2],
   target: A couple sits on a rustic wooden bench in a graveyard.}
front_view:
  {focus: the elk, kept: the snow, count: [elks, 1], target: An elk in the snow seen from the front.}
newspaper:
  {focus: the woman, kept: the pink sweater, count: [people, 1],
   target: A woman in a pink sweater walks with a newspaper in her hand.}
