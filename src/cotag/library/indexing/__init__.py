"""From files to items: plan, decode, embed, write. `pipeline.index_files` is the way in."""
