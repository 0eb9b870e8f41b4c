"""Tell from the sound which clips share a speaker or a recording, where no column says so."""
