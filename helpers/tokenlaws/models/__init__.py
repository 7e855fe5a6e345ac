"""Language models: the only part of the package that imports torch.

- ``training``: small GPT-2s trained from scratch, which ``evaluation``, ``attention``, ``passage``
  and ``budget`` measure.
- ``generation``: pretrained models that rewrite a corpus, through ``local`` or ``served``. Only
  ``local`` needs torch and transformers.
"""
