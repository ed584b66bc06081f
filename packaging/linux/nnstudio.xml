<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nnstudio">
    <comment>NN Studio project</comment>
    <comment xml:lang="zh_CN">NN Studio 项目</comment>
    <sub-class-of type="application/zip"/>
    <icon name="nnstudio"/>
    <glob pattern="*.nnstudio"/>
  </mime-type>
</mime-info>
